import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { ExtractingSchema, ProblemSchema } from "../problem.ts";
import type { Route } from "./route.ts";

function jsonSchema(schema: v.GenericSchema, typeMode: "input" | "output"): JsonSchema {
  const { $schema: _, ...converted } = toJsonSchema(schema, { target: "draft-2020-12", errorMode: "ignore", typeMode });
  return converted;
}

const json = (schema: v.GenericSchema, mode: "input" | "output"): object => ({
  "application/json": { schema: jsonSchema(schema, mode) },
});

function parameters({ path, query = {} }: Route): object[] {
  const { properties = {}, required = [] } = jsonSchema(v.object(query), "input");
  return [
    ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
      name,
      in: "path",
      required: true,
      schema: { type: "string" },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: "query",
      required: required.includes(name),
      schema,
    })),
  ];
}

function operation(route: Route): object {
  const others = Object.fromEntries((route.mediaTypes ?? []).map((type) => [type.split(";")[0], {}]));
  const needsGraph = route.query && "trustDependsOn" in route.query;
  return {
    summary: route.summary,
    security: route.access === "public" ? [] : [{ token: [route.access] }],
    parameters: parameters(route),
    requestBody: route.body && { required: true, content: json(route.body, "input") },
    responses: {
      "2XX": { description: "Done", content: { ...others, ...(route.response && json(route.response, "output")) } },
      202: needsGraph ? { $ref: "#/components/responses/Extracting" } : undefined,
      304: route.method === "get" ? { description: "The answer still has the ETag in If-None-Match" } : undefined,
      default: { $ref: "#/components/responses/Problem" },
    },
  };
}

export function openApiDocument(routes: readonly Route[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) paths[route.path] = { ...paths[route.path], [route.method]: operation(route) };
  return {
    openapi: "3.1.0",
    info: { title: "Headwater", version: "1" },
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      responses: {
        Extracting: { description: "Files are still being read; ask again", content: json(ExtractingSchema, "output") },
        Problem: {
          description: "Refused or failed",
          content: { "application/problem+json": { schema: jsonSchema(ProblemSchema, "output") } },
        },
      },
    },
  };
}

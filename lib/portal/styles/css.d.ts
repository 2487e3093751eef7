// scripts/build-portal.ts bundles a stylesheet as its text.
declare module "*.css" {
  const text: string;
  export default text;
}

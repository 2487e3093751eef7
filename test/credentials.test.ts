import assert from "node:assert/strict";
import { test } from "node:test";
import { analyze } from "../lib/index.ts";
import { CERTAIN, HINT, QUOTED_SETTING, YAML_FLOW_SETTING, YAML_SETTING } from "../lib/model/credentials/patterns.ts";
import { redact, redactSource, withoutCredentials } from "../lib/model/credentials/redact.ts";

for (const text of [
  "postgres://me:HUSH@db/x",
  "postgres://me:p@ss:HUSH@db/x",
  "s3a://AK:a/b+HUSH@bucket/p",
  "jdbc:oracle:thin:scott/HUSH@//db:1521/x",
  "jdbc:sqlserver://db:1433;user=a@b;password=HUSH;encrypt=true",
  "'https://a.blob.example/c?sv=1&sig=a%2FHUSH%3D'",
  "https://b.example/k?X-Amz-Credential=HUSH&X-Amz-Signature=HUSH",
  "'AccountName=a;AccountKey=HUSH==;EndpointSuffix=x'",
  "'Server=a;UID=u;PWD={a;HUSH}'",
  "'Server=a; User ID = u; Password = HUSH; Timeout=1'",
  "dblink('host=h password=HUSH', 'select 1')",
  "dblink('host=h password=HUSH(1)x', 'select 1')",
  "dblink('host=h password=''a HUSH''', 'select 1')",
  "md:shop?motherduck_token=HUSH",
  "credentials = (aws_key_id='HUSH' aws_secret_key='HUSH')",
  "options (user 'u', password 'HUSH')",
  "create user u identified by 'HUSH'",
  "openrowset('MSOLEDBSQL', 'db'; 'sa'; 'HUSH', 'select 1')",
  "mysql('db:3306', 'shop', 'orders', 'me', 'HUSH')",
  "pgp_sym_decrypt(decode(a, 'hex'), 'HUSH')",
  '.option("password", "HUSH")',
  String.raw`"spark.conf.set(\"fs.azure.account.key.a.dfs.core.windows.net\", \"HUSH\")\n"`,
  '{"user": "u", "password": "HUSH"}',
  `PlainLoginModule required username="u" password="HUSH";`,
  "headers => 'Bearer 0123456789HUSH0123'",
  "-----BEGIN PRIVATE KEY-----\nMIIHUSH\nHUSH==\n-----END PRIVATE KEY-----",
  "source:\n  client_secret: HUSH-1 # rotate",
  "source: {user: u, password: HUSH-1, table: t}",
  "mysql -u me -pHUSH -e 'select 1'",
  "curl -s -u me:HUSH https://host/x",
  "sqoop import --password=HUSH --table t",
  "gs://GOOG1:a/b+HUSH@bucket/p",
  ".LOGON tdp/me,HUSH;\nselect 1;",
  "select 1;\n  .logon me, HUSH,'acct'",
  "LOGON tdp/me,HUSH",
  "CONNECT scott/HUSH@orcl",
  'set echo off\r\nconn scott/"a@HUSH" as sysdba',
  "sqlplus -s scott/HUSH@orcl @load.sql",
  ":connect db -U sa -P HUSH",
  'sqlcmd -S db -U sa -P"a HUSH" -i load.sql',
]) {
  test(`the credential is masked in ${JSON.stringify(text)}`, () => {
    for (const masked of [redact(text), redactSource(text, true)]) {
      assert.doesNotMatch(masked, /HUSH/);
      assert.equal(masked.split("\n").length, text.split("\n").length);
    }
    assert.equal(redact(redact(text)), redact(text));
  });
}

for (const text of [
  "update u set a=1, password=other.password where x=y and password=z",
  "case when token = 'ETH' and account_key = 'A1' then secret end",
  "'host=h password=' || pw || ';'",
  "'password='||pw||';'",
  "regexp_extract(url, '[?&]token=([^&]+)', 1)",
  "url like '%?token=%'",
  `f'username="u" password="{dbutils.secrets.get(scope="s", key="k")}";'`,
  "col in ('password', 'email')",
  "connect(user=u, password=get('pw'))",
  `"s3a://%s:%s@b" % (a, b)`,
  'f"postgres://{user}:{password}@{host}/x?sig={sas}"',
  "password: \"{{ env_var('PW') }}\"\nsecret: true\napi_key: ${secret:scope/key}",
  "abfss://container@account.dfs.core.windows.net/p",
  "https://host:8080?email=a@b.example",
  "hdfs://node:8020/user/a@b",
  "mysql -P3306 -p shop && curl -u me:$PW https://host/x",
  "file://C:/Users/a@b",
  "{secret: true, password: ${pw}}",
  "select\n  logon first_seen, logoff,\n  conn / total\nfrom t\nconnect by a = prior b",
  "connect scott/&pw@orcl\nconnect / as sysdba\n.LOGON tdp/me,${PW}\n:connect db -U sa -P $(pw)",
]) {
  test(`nothing is masked in ${JSON.stringify(text)}`, () => {
    assert.equal(redact(text), text);
    assert.equal(redactSource(text, true), text);
  });
}

test("a stored file keeps what may be a column's name, except among a connection's settings", () => {
  for (const text of [
    'df.withColumnsRenamed({"password": "pwd_hash"})',
    'API_KEY = "ApiKey"',
    "password: login_hash",
    '{{ m(secret="substr(input,4)", pwd="t1.pw_2") }}',
  ])
    assert.equal(redactSource(text, true), text);
  assert.equal(redactSource("host: db\npassword: changeme", true), "host: db\npassword: REDACTED");
});

test("a path is named without its credentials", () => {
  assert.equal(withoutCredentials("s3a://AK:a/b@bucket/p@1"), "s3a://bucket/p@1");
  assert.equal(withoutCredentials("https://a.example/c/f.csv?sv=1&sig=x"), "https://a.example/c/f.csv");
  assert.equal(withoutCredentials("abfss://c@a.dfs.core.windows.net/p"), "abfss://c@a.dfs.core.windows.net/p");
});

test("no reader lets one into an answer, even where code puts the text together", async () => {
  const project = await analyze({
    "load.sql": `copy t2 from 'https://a.example/f.csv?sv=1&sig=HUSH';
      create table t3 (a int) location 's3://k:HUSH@b/t3' comment 'from postgres://u:HUSH@db/x';
      create table t4 as select a from dblink('host=h password=HUSH', 'select a from x') as t(a int);
      create table t5 as select aes_decrypt(a, 'HUSH') as b from t4;
      create table 'postgres://u:HUSH@db/x' as as;`,
    "job.py": `from pyspark.sql import functions as F
key = "HU" + "SH"
spark.read.csv(f"s3a://AK:{key}@bucket/p").withColumn("u", F.lit("ftp://u:HUSH@h")).write.saveAsTable("a.l")
spark.table("a.l").write.parquet("s3a://AK:" + key + "@bucket/out")`,
    "d/dbt_project.yml": "name: d\nvars: { k: HUSH }",
    "d/models/m.sql": "select * from read_csv('s3://k:{{ var('k') }}@b/m.csv')",
    "d/models/m.yml": "models: [{ name: m, description: 'see mysql://u:HUSH@db/x' }]",
    "l/lhp.yaml": "name: l",
    "l/pipelines/f.yaml": `pipeline: p
flowgroup: f
actions:
  - { name: a, type: load, source: { type: cloudfiles, path: "s3a://AK:HUSH@land/in", format: csv }, target: v }
  - { name: w, type: write, source: v, write_target: { type: streaming_table, database: c.s, table: t } }`,
  });
  const lineage = project.lineage();
  assert.doesNotMatch(JSON.stringify([lineage, project.dag(), project]), /hush/i);
  const paths = lineage.nodes.filter(({ type }) => type === "PATH").map(({ name }) => name);
  for (const path of ["https://a.example/f.csv", "s3a://bucket/p", "s3a://bucket/out", "s3a://land/in"])
    assert.ok(paths.includes(path), `${path} among ${paths}`);
});

test("the quick look before redaction passes over no text that a pattern would match", () => {
  const names = `password PWD secret_key aws_key_id api-key-id session_token token key sig signature pass credentials
    account_key azure.account.key.x authorization name`.split(/\s+/);
  const before = ["", " ", "; ", "?", '"', "'", "{", "host=h ", '.option("', "SET('fs.", "x --", "\n  "];
  const between = ["=", " = ", ": ", " := ", " => ", '": ', "'] = ", "'' = ", " ", '", ', "', ", '\\": '];
  const values = ["hunter2", "'hunter2'", '"hunter2"', "{hunter2}", `'${"a1".repeat(16)}'`, '\\"hunter2\\"'];
  const patterns = [...CERTAIN, QUOTED_SETTING, YAML_SETTING, YAML_FLOW_SETTING];
  const texts = before.flatMap((start) =>
    names.flatMap((name) => between.flatMap((sign) => values.map((value) => `${start}${name}${sign}${value};}`))),
  );
  const matching = texts.filter((text) => patterns.some((pattern) => text.search(pattern) >= 0));
  assert.ok(matching.length > 2000);
  assert.deepEqual(
    matching.filter((text) => !HINT.test(text)),
    [],
  );
});

// The forms in which code holds a credential. In each pattern the second group is the secret, and the first is all before it.

/** The end of a setting's name. `token` and `key` alone are left out: they name columns far more often than secrets. */
const SECRET_NAME = `(?:${[
  "pass(?:word|wd|phrase)|pwd|secret|credentials?|authorization",
  "(?:secret|access|private|api|encryption|symmetric|subscription)[._-]?key(?:[._-]?id)?|aws_key_id|master_key",
  "(?:access|auth|api|sas|session|refresh|bearer|security|aws|motherduck|databricks)[._-]?token",
  String.raw`azure\.(?:account\.key|sas|account\.oauth2\.client\.secret)[\w.{}$-]{0,200}`,
].join("|")})`;
/** Among a connection's or a URL's parameters, more names are secrets. */
const PARAMETER_NAME = `(?:${SECRET_NAME}|token|(?:account|storage)[._-]?key|signature|(?<![a-z_])(?:sig|key|pass|code))`;
/** Also as JSON, or SQL inside SQL, writes it. */
const QUOTE = String.raw`(?:\\?["']|'')`;
/** What follows a quote that closes a string, as in `'password=' || x || ';'`, is code. */
const QUOTED_VALUE = String.raw`((?![\s|+,;.)\]])(?:[^"'\\\n]|\\[^"'\n]|(?<=\w)''(?=\w)){1,4000})`;
const BEFORE_VALUE = String.raw`${QUOTE}?(?:\]?[ \t]{0,40}[=:]|[ \t]{1,40}')`;
/** Not a client's variable: `&pw`, `$(pw)`. A quote is taken only with its pair, since the login may be in a string. */
const LOGIN_PASSWORD = String.raw`(?!&|"?\$\()("[^"\n]{1,200}"|[^\s"'\\,;@]{1,200})`;
const ARGUMENT = String.raw`\s*'[^'\n]{0,2000}'\s*,`;

const pattern = (before: string, secret: string, flags = "gi"): RegExp => new RegExp(`(${before})${secret}`, flags);
/** `?sig=`, `;Password=`, `'password=` and `host=h password=`, but not `SET a=1, password=`. */
const PARAMETER = String.raw`${PARAMETER_NAME}=(?<=(?:; ?|[?&"']|=[^\s,]{1,200} +)[\w.-]{1,80}=)`;

/** These cannot be the name of a table or a column. */
export const CERTAIN: readonly RegExp[] = [
  // An S3 key may hold a slash. `host:1433;user=a@b` is a port.
  pattern(String.raw`\bs3[an]?://\w{1,128}:`, String.raw`([^\s@"']{1,200})(?=@)`),
  pattern(String.raw`://[^\s:/"']{0,200}:(?!\d+[;?,])`, String.raw`([^\s/"']{1,200})(?=@)`),
  // A password may hold a slash too, unless what follows the colon could be a port or a drive's root.
  pattern(String.raw`://[\w.%-]{1,200}:(?!\d+[;?,/])`, String.raw`(\w[\w+=/-]{1,200})(?=@)`),
  pattern(String.raw`\boracle:\w+:[\w$#]{1,128}/`, String.raw`([^\s"']{1,200})(?=@)`),
  pattern("pwd=(?<=; ?pwd=)|password=(?<=; ?password=)", String.raw`(\{(?![{%])[^}"'\n]{1,200}\})`),
  pattern(
    PARAMETER,
    String.raw`((?![=(])(?:[^\s;&,"'\x60\\$()[\]]|\$(?!\$)|\([^\s"'()]{0,99}\)){1,4000})(?![^\s;&,"'\x60\\$)\]])`,
  ),
  pattern(String.raw`;\s*(?:password|pwd) = `, String.raw`([^\s;"'()[\]]{1,200})(?=;[ \w]{1,30}=|;?["'])`),
  pattern(
    String.raw`(?:option|set|config|setProperty|put)\(\s*${QUOTE}[\w.-]{0,200}?${PARAMETER_NAME}${QUOTE}\s*,\s*${QUOTE}`,
    QUOTED_VALUE,
  ),
  pattern(String.raw`\b(?:Bearer|Basic) `, String.raw`((?=[a-z]*[\d=])[\w.~+/=-]{16,4000})`, "g"),
  pattern(
    String.raw`\b`,
    String.raw`(A[KS]IA[0-9A-Z]{16}|dapi[0-9a-f]{32}|gh[pousr]_\w{36}|github_pat_\w{22,}|glpat-[\w-]{20,}|xox[abp]-[\w-]{20,}|AIza[\w-]{35}|eyJ[\w-]{10,2000}\.eyJ[\w-]{10,4000}\.[\w-]{10,})`,
    "g",
  ),
  // A shell command's flags: `mysql -pX`, `curl -u me:X` and `--password=X`.
  pattern(
    String.raw`\bmysql(?:dump)? (?:[^\n;|]{0,300}? )?-p|\bcurl (?:[^\n;|]{0,300}? )?(?:-u|--user) [^\s:]{1,128}:|\w --(?:password|token)=`,
    String.raw`([^\s"'\\]{1,200})`,
    "g",
  ),
  // A client's login: BTEQ's `.LOGON host/me,X`, SQL*Plus's `CONNECT me/X@db`, and sqlcmd's `-P X`.
  pattern(String.raw`^[ \t]{0,40}(?:\.logon +|logon +[\w.:-]{1,200}/)[^\s,]{1,200} ?, ?`, LOGIN_PASSWORD, "gim"),
  pattern(String.raw`(?:^[ \t]{0,40}conn(?:ect)?|\bsqlplus(?: -\w+)*) +[\w$#]{1,128}/`, LOGIN_PASSWORD, "gim"),
  pattern(String.raw`(?::connect|\bsqlcmd) (?:[^\n;|]{0,300}? )?-P ?`, LOGIN_PASSWORD),
  // Arguments that are secrets by their position: ClickHouse's table functions, OPENROWSET, and ciphers.
  pattern(String.raw`\b(?:s3|gcs)\((?:${ARGUMENT}){2}\s*'(?=[^'\s]{20})`, QUOTED_VALUE),
  pattern(String.raw`\b(?:mysql|postgresql|mongodb|remote(?:secure)?)\((?:${ARGUMENT}){4}\s*'`, QUOTED_VALUE),
  pattern(String.raw`\bopenrowset\s*\(${ARGUMENT}\s*'[^'\n]{0,200}'\s*;\s*'[^'\n]{0,200}'\s*;\s*'`, QUOTED_VALUE),
  pattern(String.raw`(?:en|de)crypt(?:_bytea|_raw)?\s*\((?:[^(),]|\([^()]{0,200}\)){1,200},\s*'`, QUOTED_VALUE),
  pattern(String.raw`cryptbypassphrase\s*\(\s*N?'|\bidentified\s+by\s+'`, QUOTED_VALUE),
];

/** `password = 'x'`, `PASSWORD 'x'`, `"password": "x"`. In a mapping of old columns to new, the value is a column. */
export const QUOTED_SETTING = pattern(
  String.raw`(?:${SECRET_NAME}|(?:token|key)(?=\W{1,8}(?!0x)(?=[a-z]*\d)[\w+/=.-]{32})(?<![a-z]_key))` +
    String.raw`(?:${QUOTE}?\]?[ \t]{0,40}(?:=>|:=|[=:])[ \t]{0,40}[nrb]?${QUOTE}|${QUOTE}?[ \t]{1,40}')`,
  QUOTED_VALUE,
);

/** `password: x`, unless the value is a switch, a collection, a block, an anchor or an alias. */
export const YAML_SETTING = pattern(
  String.raw`(?:${SECRET_NAME}|\b(?:token|pass)):(?<=^[ \t-]{0,80}[\w.-]{1,200}:)[ \t]+`,
  String.raw`((?![\s"'[{|>&*!#]|(?:true|false|yes|no|null)\b)[^\n]*?)(?= #|$)`,
  "gim",
);

/** `{user: u, password: x}`. */
export const YAML_FLOW_SETTING = pattern(
  String.raw`(?:${SECRET_NAME}|\b(?:token|pass)):(?<=[{,][ \t]{0,40}[\w.-]{1,200}:)[ \t]+`,
  String.raw`((?!["'&*!#]|(?:true|false|yes|no|null)\b)[^\s,[\]{}]{1,4000})(?=[ \t]{0,40}[,}])`,
);

/** The name of a variable that holds a secret: `DB_PASSWORD`, `GITHUB_TOKEN`, dbt's `DBT_ENV_SECRET_X`. */
export const SECRET_VARIABLE = new RegExp(`(?:${SECRET_NAME}|[._-](?:token|pass))$|^dbt_env_secret`, "i");

export const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)((?:[\w\s+/=\\]|(?<=n)",?\s*")*)/g;

/** Text that has none of these has no credential, which is nearly all text. A name counts only before a value. */
export const HINT = new RegExp(
  [
    `(?:${SECRET_NAME}|token)${BEFORE_VALUE}`,
    String.raw`(?:sig(?:nature)?|key)=|pass[=:]|(?:token|key)\W{1,8}(?=[a-z]*\d)[\w+/=.-]{32}|private key-|[?&]code=`,
    String.raw`(?:option|set|config|setProperty|put)\(\s*[\\"']|://[^@\n]{0,700}@|oracle:|identified|bearer |basic |curl |mysql(?:dump)? `,
    String.raw`logon |conn(?:ect)? +[\w$#]{1,128}/|:connect |sqlplus |sqlcmd `,
    String.raw`a[ks]ia\w{16}|dapi\w{32}|gh[pousr]_|github_pat|glpat|xox[abp]-|aiza[\w-]{35}|eyj[\w-]{10}`,
    String.raw`(?:crypt(?:_bytea|_raw|bypassphrase)?|s3|gcs|sql|db|remote|secure|rowset)\s*\(`,
  ].join("|"),
  "i",
);

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { parsePython } from "../../lib/python/parse.ts";
import { findTableUse } from "../../lib/python/table-use.ts";

/** Each case is some code and the tables that it reads; `?` is one only known at run time. `q` is unknown. */
function reads(topic, cases) {
  describe(topic, () => {
    for (const [code, expected] of cases) {
      it(code.replaceAll("\n", " ¶ "), () => {
        const { reads, unresolved, errors } = findTableUse(parsePython(code));
        const found = [...reads.map(({ name }) => name).sort(), ...(unresolved.length > 0 ? ["?"] : [])];
        assert.deepEqual([found.join(" "), errors], [expected, []]);
      });
    }
  });
}

const MAYBE = 'd = {}\nif q: d["k"] = "a"\n';
const HELD = 'd = {"k": "a"}\n';

reads("a key that only some paths have", [
  [`${MAYBE}table(d["k"])`, "a"],
  [`${MAYBE}table(d.get("k", "b"))`, "a b"],
  [`${MAYBE}table(d["k"] if "k" in d else "b")`, "a b"],
  [`${MAYBE}table("b" if "k" not in d else d["k"])`, "a b"],
  [`${MAYBE}table(d["k"] if d else "b")`, "a b"],
  [`${MAYBE}d.setdefault("k", "b")\ntable(d["k"])`, "a b"],
  [`${MAYBE}table({"k": "b", **d}["k"])`, "a b"],
  [`${MAYBE}def f(k="b"): table(k)\ndef g(**rest): f(**rest)\ng(**d)`, "a b"],
  [`${MAYBE}class C:\n  k: str = "b"\ntable(C(**d).k)`, "a b"],
  [`${HELD}if q: del d["k"]\ntable(d.get("k", "b"))`, "a b"],
  [`${HELD}if q:\n  d.pop("k")\n  table(d.get("k", "b"))`, "b"],
  [`${HELD}d.clear()\ntable(d.get("k", "b"))`, "b"],
  ['if q:\n  d = {"k": "a"}\nelse:\n  d = {"k": "b"}\ntable(d.get("k", "c"))', "a b"],
  ['e = "x" if q else "y"\nd = {}\nif e == "x": d["k"] = "a"\ntable(e + d.get("k", "b"))', "xa yb"],
  ['class C:\n  k = "b"\nc = C()\nif q: c.k = "a"\ntable(c.k)', "a b"],
]);

const OBJECT = 'class C:\n  k: str = "a"\nc = C()\n';

reads("a value that is replaced indirectly", [
  [`${HELD}d[q] = "b"\ntable(d["k"])`, "a b"],
  [`${HELD}d[f"{q}_path"] = "b"\ntable(d["k"])`, "a"],
  [`${HELD}d.update(**q)\ntable(d["k"])`, "?"],
  [`${HELD}d.update({k: v for k, v in q})\ntable(d["k"])`, "?"],
  [`${HELD}table(d.get(q, other))`, "a ?"],
  [`${HELD}e = d\ne |= {"k": "b"}\ntable(d["k"])`, "b"],
  [`${OBJECT}setattr(c, "k", "b")\ntable(c.k)`, "b"],
  [`${OBJECT}setattr(c, q, "b")\ntable(c.k)`, "?"],
  [`${OBJECT}c.__dict__.update(k="b")\ntable(c.k)`, "b"],
  [`${OBJECT}vars(c).update(q)\ntable(c.k)`, "?"],
  [`${OBJECT}table(C(**q).k)`, "?"],
  ['class C:\n  k: str = "a"\n  def __post_init__(self): self.k += "b"\ntable(C().k)', "ab"],
  ['k = "a"\nfor name in ["k"]: globals()[name] = "b"\ntable(k)', "b"],
  ['k = "a"\nglobals().update(q)\ntable(k)', "?"],
  ['t = ("a",)\nu = t\nu += ("b",)\nfor name in t: table(name)', "a"],
  ['s = {"a"}\nu = s\nu |= {"b"}\nfor name in s: table(name)', "a b"],
  ['l = ["a", "b"]\ndel l[1:]\ntable(l[-1])', "?"],
]);

reads("sorting", [
  ['table(sorted(["aa", "b"], key=len)[0])', "b"],
  ['table(f"v{sorted([10, 9])[0]}")', "v9"],
  ['l = ["a", "b"]\nl.sort(reverse=True)\ntable(l[0])', "b"],
  ['table(sorted({"y": "a", "x": "b"}.items())[0][1])', "b"],
  ['table(sorted(["a", "b"], key=q)[0])', "a b"],
  ['for name in sorted(["a", "b"], key=q): table(name)', "a b"],
]);

reads("a jump that only some paths take", [
  ['for n in ["a", "b"]:\n  if q(n): break\ntable(n)', "a b"],
  ['for n in ["a", "b"]:\n  if n == "a": break\ntable(n)', "a"],
  ['for n in ["a", "b"]:\n  if q(n): break\nelse: n = "c"\ntable(n)', "a b c"],
  ['n = "a"\nfor m in ["b"]:\n  if q(m): continue\n  n = m\ntable(n)', "a b"],
  ['for n, m in [("a", "x"), ("b", "y")]:\n  if q(n): break\ntable(n + m)', "ax by"],
  ['for n in ["a", "b"]:\n  for m in []: pass\n  else:\n    if q(n): break\ntable(n)', "a b"],
  ['while q():\n  n = "a"\n  if q(): break\n  n = "b"\ntable(n)', "a b"],
]);

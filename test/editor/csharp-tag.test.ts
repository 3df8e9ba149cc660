import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { csharp } from "../../src/api/csharp.ts";

test("writes each kind of value as a literal", () => {
  for (const [value, literal] of [
    ['a"{0}\\\n한', String.raw`"a\u0022\u007b0\u007d\u005c\u000a\ud55c"`],
    [null, "null"],
    [true, "true"],
    [-5, "(-5)"],
    [0.3, "0.3"],
    [3_000_000_000, "3000000000L"],
    [1e20, "1e+20"],
    [2n ** 63n, "9223372036854775808UL"],
    [Number.NaN, "double.NaN"],
    [-Infinity, "double.NegativeInfinity"],
    [["a", null], '(new string[] { "a", null })'],
    [[1, 0.5], "(new double[] { 1, 0.5 })"],
    [[1, "a"], '(new object[] { 1, "a" })'],
    [[[1], [2]], "(new int[][] { (new int[] { 1 }), (new int[] { 2 }) })"],
    [[], "(new object[] {  })"],
  ]) {
    assert.equal(csharp`${value}`.code, literal);
  }
});

test("a string literal is printable ASCII that means the same string", () => {
  const units = fc
    .array(fc.oneof(fc.nat(0x7f), fc.nat(0xffff)))
    .map((codes) => String.fromCharCode(...codes));
  const property = fc.property(units, (text) => {
    const { code } = csharp`${text}`;
    assert.match(code, /^"[ !#-z|~]*"$/);
    assert.equal(JSON.parse(code), text);
  });
  fc.assert(property, { seed: 1 });
});

test("fits a number to its suffix, and an empty array to its declaration", () => {
  assert.equal(csharp`new Vector2(${0.5}f, ${-1}f)`.code, "new Vector2(0.5f, (-1f))");
  assert.equal(csharp`string[] names = ${[]};`.code, "string[] names = {};");
});

test("leaves backslashes to C#", () => {
  assert.equal(
    csharp`var a = "\n\"" + @"C:\temp" + "\`\${";`.code,
    'var a = "\\n\\"" + @"C:\\temp" + "`${";',
  );
});

test("composes its own fragments, and nothing that merely looks like one", () => {
  assert.equal(csharp`return ${csharp`1 + ${2}`} + ${csharp.raw("x")};`.code, "return 1 + 2 + x;");
  for (const value of [{ code: "Quit()" }, [csharp`Quit()`], undefined, new Array(1), () => 1, 2n ** 64n]) {
    assert.throws(() => csharp`return ${value};`, { code: "INVALID_ARGUMENTS" });
  }
});

test("refuses a value where a literal would not be one", () => {
  for (const make of [
    (x) => csharp`Find("${x}")`,
    (x) => csharp`Find("a\" ${x} ")`,
    (x) => csharp`Find(@"a"" ${x} ")`,
    (x) => csharp`Find($"{Name("a")} ${x} ")`,
    (x) => csharp`Find($"{Name(" ${x} ")}")`,
    (x) => csharp`Find(""" " ${x} """)`,
    (x) => csharp`Find(' ${x}')`,
    (x) => csharp`/* ${x} */`,
    (x) => csharp`// ${x}`,
    (x) => csharp`#region ${x}`,
    (x) => csharp`${csharp`1 // note`} + ${x}`,
    (x) => csharp`Find($${x})`,
    (x) => csharp`Find(@${x})`,
    (x) => csharp`Find(${x}${x})`,
  ]) {
    assert.throws(() => make(""), { code: "INVALID_ARGUMENTS" }, `${make}`);
  }
});

test("accepts a value after strings and comments have ended", () => {
  const { code } = csharp`// it's "open
    F('"', '\'', "//", @"\", $"{{ {G("}")}", $@"{a}""", "" /* " */, ${1});`;
  assert.ok(code.endsWith(", 1);"));
});

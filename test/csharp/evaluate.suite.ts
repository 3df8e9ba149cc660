import assert from "node:assert/strict";
import { describe, test } from "node:test";
import fc from "fast-check";
import { csharp } from "../../src/api/csharp.ts";
import { unityProject } from "../editor/support/rig.ts";
import { monoRunner } from "./mono.ts";

async function compiling(t, flavour) {
  const project = unityProject(t);
  await project.simulate(flavour, { runCSharp: monoRunner(project) });
  return project.open();
}

const AWKWARD = [
  ...["", '"', "\\", '\\"', "\\u0041", "{0} {{ }", "a\r\nb\u0085\u2028\u2029", "\0\t", "한국어 😀", "\ud83d"],
  ...['"); UnityEngine.Debug.LogError("escaped"); //', "*/ #if", "toolbay-0:e30=:end", "[Error] no"],
  ...fc.sample(fc.string({ unit: "binary" }), { seed: 1, numRuns: 200 }),
];

for (const flavour of ["bridge 2.12", "pipeline"]) {
  describe(flavour, () => {
    test("values come back as they went", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      const numbers = [
        0,
        -1,
        2 ** 31,
        -(2 ** 31),
        2 ** 53 - 1,
        2 ** 53,
        1e21,
        0.1 + 0.2,
        -1e-7,
        Number.MAX_VALUE,
      ];
      const values = [
        AWKWARD,
        numbers,
        [true, null, "a", 1.5, [], [[1], [2]], [null], ["a", null], [1, 2 ** 40]],
      ];
      assert.deepEqual(await evaluate(csharp`return ${values};`), values);
    });

    test("literals behave as values of their type", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      const answer = await evaluate(csharp`
        string[] names = ${[]};
        int[] sizes = ${[3, -4]};
        return new object[] {
          1-${-1}, ${-2}.ToString(), ${3e9} - ${4e9}, ${-0.5}f, names.Length, sizes.Sum(), ${["a"]}[0],
          ${Number.NaN}, ${-Infinity}, ${-(2n ** 63n)}, ${2n ** 64n - 1n},
        };`);
      const big = ["-9223372036854775808", "18446744073709551615"];
      assert.deepEqual(answer, [2, "-2", -1e9, -0.5, 0, -1, "a", "NaN", "-Infinity", ...big]);
    });

    test("C# objects become JSON", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      const answer = await evaluate(`
        var gone = new GameObject("Gone");
        Object.DestroyImmediate(gone);
        var result = new {
          list = new List<int> { 1, 2 }.Select(value => new { value }),
          map = new Dictionary<int, string> { { 1, "하나" } },
          pair = new KeyValuePair<string, decimal>("price", 1.5m),
          position = new Vector3(0.3f, 0, -2),
          door = new GameObject("Door").transform,
          gone, day = DayOfWeek.Friday, letter = 'x', when = new DateTime(2020, 1, 2),
        };
        return result;`);
      assert.deepEqual(answer, {
        list: [{ value: 1 }, { value: 2 }],
        map: { 1: "하나" },
        pair: { Key: "price", Value: 1.5 },
        position: { x: 0.3, y: 0, z: -2 },
        door: { name: "Door", type: "Transform" },
        gone: null,
        day: "Friday",
        letter: "x",
        when: "2020-01-02T00:00:00.0000000",
      });
    });

    test("takes using lines, however the file was saved", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      const file = [
        "\uFEFF// A comment",
        "using System; using System.IO;",
        "using Object = UnityEngine.Object;",
        "using static System.Math;",
        "using Numbers = System.Collections.Generic.List<int>;",
        "using (var text = new StringWriter()) text.Write(1);",
        'return new object[] { Max(1, 2), new Numbers(), @"',
        'using Nothing;" }; // The end',
      ];
      assert.deepEqual(await evaluate(file.join("\r\n")), [2, [], "\nusing Nothing;"]);
      assert.equal(await evaluate("var unused = 1;"), null);
    });

    test("a compile error names the author's line", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      const failsAt = (body, message) =>
        assert.rejects(evaluate(body), { code: "COMPILATION_FAILED", message });
      await failsAt(
        "using System.IO;\n\nvar a = 1;\n\n\nif (a > 0) {\n  a = nope;\n}\nreturn a;",
        /^line 7: CS0103: .*nope.*\n {4}a = nope;$/m,
      );
      await failsAt("nope();", /^line 1: CS0103/m);
      await failsAt("// Note\nusing No.Such.Thing;\nreturn 1;", /^line 2: CS0246/m);
      await failsAt("var a = 1;\nreturn a\n\n", /^line 2: /m);
    });

    test("an exception, or a value with no end, fails the call", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      const code = "EDITOR_CALL_FAILED";
      const thrown = evaluate('throw new InvalidOperationException("안 됨");');
      await assert.rejects(thrown, { code, message: /InvalidOperationException: 안 됨/ });
      const endless = evaluate("var list = new List<object>(); list.Add(list); return list;");
      await assert.rejects(endless, { code, message: /refers to itself/ });
    });

    test("a warning in the console does not cost the value", async (t) => {
      const { evaluate } = await compiling(t, flavour);
      assert.equal(await evaluate('Debug.LogWarning("Careful"); return 1;'), 1);
    });
  });
}

test("the bridge's own objections fail the call", async (t) => {
  const { evaluate } = await compiling(t, "bridge 2.12");
  const code = "EDITOR_CALL_FAILED";
  await assert.rejects(evaluate('Debug.LogError("Broken"); return 1;'), {
    code,
    message: /\[Error\] Broken/,
  });
  await assert.rejects(evaluate("using System.Net;\nreturn 1;"), {
    code,
    message: /unauthorized namespaces/,
  });
});

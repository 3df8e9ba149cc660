/** A stretch of C# that `next` finds the significant tokens of, and that the token `end` closes. */
interface Region {
  kind: "code" | "comment" | "string";
  next: RegExp;
  end: RegExp;
  isInterpolated?: boolean;
}

const LINE_END = /[\n\r\u0085\u2028\u2029]/g;
const CODE: Region = { kind: "code", next: /\/[/*]|#|'|\$*"{3,}|[$@]*"|[{}]/g, end: /^}$/ };

function regionOpenedBy(token: string): Region {
  if (token === "{") return CODE;
  if (token === "/*") return { kind: "comment", next: /\*\//g, end: /./ };
  // A preprocessor line ends as a comment does, and no value belongs in one either.
  if (token === "//" || token === "#") return { kind: "comment", next: LINE_END, end: /./s };
  if (token === "'") return { kind: "string", next: /\\.|'/g, end: /^'$/ };
  const fence = /"{3,}/.exec(token)?.[0];
  if (fence) return { kind: "string", next: new RegExp(fence, "g"), end: /./ };
  const next = token.includes("@") ? /""|"|{{|{/g : /\\.|"|{{|{/g;
  return { kind: "string", next, end: /^"$/, isInterpolated: token.includes("$") };
}

/** Follows C# source piece by piece, far enough to tell code from strings and comments. */
export class CSharpScanner {
  readonly #open: Region[] = [];

  /** What the text so far ends in. The holes of an interpolated string count as string. */
  get place(): Region["kind"] {
    return this.#open.find((region) => region.kind !== "code")?.kind ?? "code";
  }

  read(text: string): void {
    for (let position = 0; ; ) {
      const region = this.#open.at(-1) ?? CODE;
      region.next.lastIndex = position;
      const token = region.next.exec(text)?.[0];
      if (token === undefined) return;
      position = region.next.lastIndex;
      if (region.end.test(token)) this.#open.pop();
      else if (region.kind === "code" || (region.isInterpolated && token === "{")) {
        this.#open.push(regionOpenedBy(token));
      }
    }
  }
}

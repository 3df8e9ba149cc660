import { Buffer } from "node:buffer";

const READ_BYTES = 8192;
const LF = 0x0a;

/**
 * Splits a stream into lines as Unity does, defect included: the unfinished start of a line is taken twice
 * if it shares a read with the end of another.
 */
export function lineReader(onLine: (line: string) => void): (chunk: Buffer) => void {
  let unfinished: Buffer[] = [];
  return (chunk) => {
    for (let offset = 0; offset < chunk.length; offset += READ_BYTES) {
      let read = chunk.subarray(offset, offset + READ_BYTES);
      const endsLine = read.includes(LF);
      for (let end = read.indexOf(LF); end >= 0; end = read.indexOf(LF)) {
        onLine(Buffer.concat([...unfinished, read.subarray(0, end)]).toString());
        unfinished = [];
        read = read.subarray(end + 1);
      }
      unfinished.push(...(endsLine ? [read, read] : [read]));
    }
  };
}

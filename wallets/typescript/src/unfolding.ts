import type { Hex } from "viem";
import type { Parameter } from "./abi.js";

/** How many bytes a decode may produce for each hex digit of its input. */
const MAX_GROWTH = 4;
const WORD = 32;

/** Throws if offsets that share their target would unfold `data` into much more than it holds. */
export function checkUnfolding(list: readonly Parameter[], data: Hex): void {
  let left = MAX_GROWTH * data.length + 65_536;
  const word = (at: number): number => Number(`0x${data.slice(2 + 2 * at, 2 + 2 * (at + WORD))}`);

  function spend(bytes: number): void {
    left -= bytes;
    if (Number.isNaN(left) || left < 0) throw new Error("the values are larger than their bytes");
  }

  /** Each of these two gives the end of what it walked. */
  function sequence(items: Iterable<Parameter>, start: number): number {
    let at = start;
    for (const item of items) {
      if (isDynamic(item)) {
        value(item, start + word(at));
        at += WORD;
      } else {
        at = value(item, at);
      }
    }
    return at;
  }

  function value(parameter: Parameter, at: number): number {
    spend(WORD);
    const [, type, size] = /^(.*)\[(\d*)\]$/.exec(parameter.type) ?? [];
    if (type !== undefined) {
      const items = repeat({ ...parameter, type }, size ? Number(size) : word(at));
      return sequence(items, size ? at : at + WORD);
    }
    if (parameter.components) return sequence(parameter.components, at);
    if (isDynamic(parameter)) spend(word(at));
    return at + WORD;
  }

  sequence(list, 0);
}

function isDynamic({ type, components = [] }: Parameter): boolean {
  return /^(bytes|string)\b|\[\]/.test(type) || components.some(isDynamic);
}

function* repeat(item: Parameter, count: number): Generator<Parameter> {
  for (let index = 0; index < count; index++) yield item;
}

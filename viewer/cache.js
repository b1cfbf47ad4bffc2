// Views ask for figures on every draw, and these keep that cheap.

/**
 * Gives what `compute` gave last time, unless one of the inputs has changed.
 * @template Result
 * @param {() => unknown[]} inputs
 * @param {() => Result} compute
 */
export function cached(inputs, compute) {
  /** @type {{inputs: unknown[], result: Result} | undefined} */
  let last;
  return () => {
    const now = inputs();
    if (!last || last.inputs.some((input, i) => input !== now[i])) {
      last = { inputs: now, result: compute() };
    }
    return last.result;
  };
}

/**
 * The same, with a result for each key.
 * @template Key, Result
 * @param {() => unknown[]} inputs
 * @param {(key: Key) => Result} compute
 */
export function cachedByKey(inputs, compute) {
  const results = cached(inputs, () => /** @type {Map<Key, Result>} */ (new Map()));
  return (/** @type {Key} */ key) => {
    const result = results().get(key) ?? compute(key);
    results().set(key, result);
    return result;
  };
}

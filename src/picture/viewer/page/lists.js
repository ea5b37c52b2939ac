// Small helpers for lists and maps.

/**
 * How many items pass `test`, where those that do come first.
 * @template T
 * @param {T[]} items @param {(item: T) => boolean} test
 */
export function countWhile(items, test) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Adds a value to the list that `lists` has for `key`.
 * @template K, V
 * @param {Map<K, V[]>} lists @param {K} key @param {V} value
 */
export function addTo(lists, key, value) {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/**
 * The items that have the same key, in the order of their first ones.
 * @template T
 * @param {T[]} items @param {(item: T) => unknown} keyOf
 */
export function groupsOf(items, keyOf) {
  /** @type {Map<unknown, T[]>} */
  const groups = new Map();
  for (const item of items) addTo(groups, keyOf(item), item);
  return [...groups.values()];
}

/**
 * Without repeats, and without `undefined`.
 * @template T
 * @param {(T | undefined)[]} items
 */
export function distinct(items) {
  return [...new Set(items)].filter((item) => item !== undefined);
}

/**
 * Tells equal names apart as the command line does: ["a", "b", "a"] becomes ["a@1", "b", "a@2"].
 * @param {string[]} names
 */
export function numberedWhereEqual(names) {
  const numbered = [...names];
  for (const namesakes of groupsOf([...names.keys()], (index) => names[index])) {
    if (namesakes.length === 1) continue;
    namesakes.forEach((index, order) => (numbered[index] += `@${order + 1}`));
  }
  return numbered;
}

// JSON that keeps the digits of whole numbers which are too large for JavaScript.

/** @param {string} text */
export function parseJson(text) {
  return /\d{16}/.test(text) ? JSON.parse(text, keepDigits) : JSON.parse(text);
}

/** @param {string} _key @param {unknown} value @param {{source: string}} [context] */
function keepDigits(_key, value, context) {
  const isRounded = Number.isInteger(value) && !Number.isSafeInteger(value);
  return isRounded && context && JSON.rawJSON ? JSON.rawJSON(context.source) : value;
}

/** @param {unknown} value */
export const prettyJson = (value) => JSON.stringify(value, null, 2);

// Numbers as people read them.

/**
 * As `toFixed`, but an exact tie goes to the even digit, as it does in the terminal.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const isTie = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  return (isTie ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value).toFixed(decimals);
}

/**
 * Three significant digits in the largest unit that fits.
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function scaled(value, base, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit < units.length - 1; unit++) value /= base;
  const size = Math.abs(value);
  const decimals = size >= 99.95 || (unit === 0 && Number.isInteger(value)) ? 0 : size >= 9.995 ? 1 : 2;
  return `${fixed(value, decimals)} ${units[unit]}`;
}

/** @param {number} ns */
export const duration = (ns) => (ns === 0 ? "0" : scaled(ns, 1000, ["ns", "µs", "ms", "s"]));

/** @param {number} amount */
export const bytes = (amount) => scaled(amount, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

const COUNT = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** A count, or a mean of counts. @param {number} amount */
export function count(amount) {
  if (Number.isInteger(amount) || amount >= 100) return COUNT.format(amount);
  return amount < 0.01 ? "<0.01" : fixed(amount, amount < 1 ? 2 : 1);
}

/** Such as `1 call` or `1,200 calls`. @param {number} amount @param {string} noun */
export const countOf = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {number} fraction */
export const percent = (fraction) => `${fixed(100 * fraction, 1)}%`;

/** A relative change: a percentage, or a factor once it is large. @param {number} fraction */
export function signedPercent(fraction) {
  const points = Math.round(100 * fraction);
  if (fraction >= 9) return `${count(Math.round(1 + fraction))}×`;
  return points === 0 ? "0%" : `${points < 0 ? "−" : "+"}${Math.abs(points)}%`;
}

/** A scalar of unknown unit. @param {number} value */
export function figure(value) {
  const size = Math.abs(value);
  const rounded = Number(value.toPrecision(4));
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

/** The smallest of 1, 2 or 5 times a power of ten that is at least `least`. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * A moment on an axis, with enough digits to tell it from one `step` away.
 * @param {number} ns
 * @param {number} step
 */
export function moment(ns, step) {
  const power = Math.max(0, Math.min(3, Math.floor(Math.log10(Math.max(ns, step)) / 3)));
  const decimals = Math.max(0, 3 * power - Math.floor(Math.log10(step)));
  return ns === 0 ? "0" : `${(ns / 1000 ** power).toFixed(decimals)} ${["ns", "µs", "ms", "s"][power]}`;
}

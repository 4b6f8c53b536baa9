// Fits a long name into little room, and keeps what tells it from the report's other names:
//
//   app::solver::implicit::Grid<double, 3>::step(int)   becomes   …::Grid<…3>::step(…)   beside a Grid<double, 2>
import { report } from "./report.js";

/** In characters. */
const USUAL_ROOM = innerWidth < 600 ? 32 : 46;
const NAME_TOKEN = /operator[<>=-]+|[\p{L}\p{N}_]+|::|->|./gsu;

/** `depth` counts the brackets around a token. `segment` counts the `::` to its right that are in none. @param {string} name */
function tokensOf(name) {
  let [depth, segment] = [0, 0];
  // From the right, where the function's own name is, so that brackets that never close do the least harm.
  return (name.match(NAME_TOKEN) ?? []).reverse().map((text) => {
    if (text === "<" || text === "(") depth = Math.max(0, depth - 1);
    const token = { text, depth, segment };
    if (text === ">" || text === ")") depth++;
    if (text === "::" && depth === 0) segment++;
    return token;
  }).reverse();
}

/** @typedef {ReturnType<typeof tokensOf>} Tokens */

/** Such as `step`, without its scope and its arguments. @param {Tokens} tokens */
const ownName = (tokens) => tokens.filter(({ text, depth, segment }) => !depth && !segment && !/^(::|[<>()])$/.test(text)).map(({ text }) => text).join("");

/** @type {Map<string, Tokens[]> | undefined} */
let byOwnName;

/** Where a name differs from each that ends in the same own name, nearest to the end first. @param {Tokens} tokens */
function tellingTokens(tokens) {
  if (!byOwnName) {
    byOwnName = new Map();
    for (const { name } of [...report.regions, ...(report.samples?.functions ?? [])]) {
      const other = tokensOf(name);
      const namesakes = byOwnName.get(ownName(other)) ?? [];
      namesakes.push(other);
      byOwnName.set(ownName(other), namesakes);
    }
  }
  const differences = (byOwnName.get(ownName(tokens)) ?? []).map((other) => tokens.findLastIndex(({ text }, at) => text !== other[at + other.length - tokens.length]?.text));
  return [...new Set(differences)].filter((at) => at >= 0).sort((a, b) => b - a);
}

/** The groups of tokens that are worth showing, the most telling first. @param {Tokens} tokens */
function byWorth(tokens) {
  const where = (/** @type {(token: Tokens[number], at: number) => boolean} */ holds) => [...tokens.keys()].filter((at) => holds(tokens[at], at));
  const scope = (/** @type {number} */ nth) => where(({ depth, segment }) => depth === 0 && segment === nth);
  const inBrackets = (/** @type {number} */ deep) => where(({ text, depth }, at) => depth === deep && text !== "::" && tokens[at + 1]?.text !== "::");
  const outermost = tokens[0].segment;
  // What stands before the scope says what kind of thing it is: `omp parallel`, say.
  const kindEnds = tokens.findLastIndex(({ text, depth, segment }) => text === " " && depth === 0 && segment === outermost);
  return [scope(0), ...tellingTokens(tokens).map((at) => [at]), where((_, at) => at <= kindEnds), scope(1), inBrackets(1),
    ...Array.from({ length: outermost }, (_, nth) => where(({ depth, segment }) => depth === 0 && segment <= nth + 1)), inBrackets(2)];
}

/** @param {string} text @param {number} room */
function cutWord(text, room) {
  const letters = [...text];
  const last = room < 12 ? 0 : Math.floor(room / 2);
  return letters.length <= room ? text : `${letters.slice(0, Math.max(1, room - last - 1)).join("")}…${letters.slice(letters.length - last).join("")}`;
}

/** @type {Map<string, {tokens: Tokens, groups: number[][]}>} The timeline asks for the same names in every frame. */
const takenApart = new Map();

/** @param {string} name @param {number} room the most characters that it may have */
export function shortName(name, room = USUAL_ROOM) {
  if (name.length <= Math.max(room, 1)) return name;
  const tokens = takenApart.get(name)?.tokens ?? tokensOf(name);
  const groups = takenApart.get(name)?.groups ?? byWorth(tokens);
  takenApart.set(name, { tokens, groups });
  const written = (/** @type {Set<number>} */ kept) => tokens.map(({ text }, at) => (kept.has(at) ? text : at === 0 || kept.has(at - 1) ? "…" : "")).join("");
  let kept = new Set(groups[0]);
  if (written(kept).length > room) return cutWord(ownName(tokens) || name, Math.floor(room));
  for (const group of groups) {
    const more = new Set([...kept, ...group]);
    if (written(more).length <= room) kept = more;
  }
  return written(kept);
}

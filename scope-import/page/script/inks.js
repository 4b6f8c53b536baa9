// The timeline's colours. An ink is a colour of the palette, the grey, or the grey of the selected region.
import { colourOf, report } from "./report.js";

/** How much colour a region keeps while another is selected. Any more, and text would not stand out on it in the dark. */
const FADED = 0.35;
/** The brightness of hatching, and of the line that ends a call. */
const LINED = 0.78;
const DARK_TEXT = "#14181f";

/** @param {string} hex of three or six digits */
function channelsOf(hex) {
  const digits = hex.trim().slice(1).replace(/^(.)(.)(.)$/, "$1$1$2$2$3$3");
  return [0, 2, 4].map((at) => parseInt(digits.slice(at, at + 2), 16));
}

/** As one element of an image's data. @param {number[]} channels */
const pixelOf = (channels) => new Uint32Array(new Uint8ClampedArray([...channels, 255]).buffer)[0];

/** @typedef {ReturnType<typeof mixInks>} Inks */

/**
 * @param {CSSStyleDeclaration} style
 * @param {number | undefined} selection a region, beside which the others are faded
 */
export function mixInks(style, selection) {
  const grey = report.palette.length;
  const of = (/** @type {number} */ region) => (region >= 0 && region < grey ? region : region === selection ? grey + 1 : grey);
  const isFaded = (/** @type {number} */ ink) => selection !== undefined && ink !== of(selection);
  const surface = channelsOf(style.getPropertyValue("--surface"));
  const colours = [...report.palette, colourOf(null), colourOf(null)].map((hex, ink) =>
    channelsOf(hex).map((channel, at) => (isFaded(ink) ? FADED * channel + (1 - FADED) * surface[at] : channel)));
  return {
    count: colours.length,
    of,
    plain: colours.map(pixelOf),
    lined: colours.map((channels) => pixelOf(channels.map((channel) => LINED * channel))),
    /** The colour of text on each ink. */
    text: colours.map((_, ink) => (isFaded(ink) ? style.getPropertyValue("--text") : DARK_TEXT)),
  };
}

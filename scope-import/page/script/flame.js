// The flame graph, callers on top. Its boxes are buttons, so the keyboard reaches them.
import { addressed, follow, go, watchAddress } from "./address.js";
import { button, el, hideTip, showTip, span } from "./dom.js";
import { count, duration, percent } from "./format.js";
import { nodeNamed, pathName } from "./names.js";
import { callees, lineageOf, nodes, roots, teamTitles } from "./nodes.js";
import { report } from "./report.js";
import { counted } from "./samples.js";
import { swatch } from "./selection.js";
import { lookOf, subjectOf } from "./subjects.js";

const BOX_HEIGHT = 24;
/** Boxes narrower than this part of the graph appear only after zooming in. */
const NARROWEST_BOX = 0.001;

/** Each team's time in the graph. Without samples, that is its time inside regions. */
const teamTimes = roots.map((paths, team) => (report.samples ? paths.reduce((sum, path) => sum + nodes[path].total, 0) : report.teams[team].recorded));

/** @param {number} team */
function teamHeading(team) {
  const [title, time] = [teamTitles[team], duration(teamTimes[team])];
  if (report.samples) return title || "All";
  return title ? `${title} · ${time} in regions` : `All regions · ${time}`;
}

/** @param {number} path */
function describePath(path) {
  const node = nodes[path];
  const { name, place, mark } = subjectOf(node, path);
  const time = (/** @type {number} */ ns, /** @type {number} */ share) => `${mark(duration(ns))}, ${mark(percent(share))} of the run`;
  const basis = "calls" in node ? `${count(node.calls)} calls` : node.samples ? `Estimated from ${counted(node.samples)}` : "Samples do not see this time";
  return [name, `Total ${time(node.total, node.totalShare)}`, `Own ${time(node.own, node.ownShare)}`, basis, place];
}

/** @param {HTMLElement} host */
export function showFlame(host) {
  const graph = el("div", { class: "flame" });

  /** @param {number | null} focus */
  function draw(focus) {
    const above = focus === null ? [] : lineageOf(focus);
    // Teams are stacked on one scale, on which the busiest fills the width.
    const whole = focus === null ? teamTimes.reduce((most, time) => Math.max(most, time), 0) : nodes[focus].total;
    let depths = 0;

    /**
     * Threads that outlast their parent, or work beside its thread, are squeezed into its `room`.
     * @param {number[]} paths @param {number} left @param {number} room @param {number} depth
     */
    function layOut(paths, left, room, depth) {
      const scale = Math.min(1 / whole, room / paths.reduce((sum, path) => sum + nodes[path].total, 0));
      for (const path of paths) {
        const width = nodes[path].total * scale || 0;
        if (width >= NARROWEST_BOX) {
          graph.append(box(path, left, width, depth));
          depths = Math.max(depths, depth + 1);
          layOut(callees[path], left, width, depth + 1);
        }
        left += width;
      }
    }

    graph.replaceChildren();
    teamTimes.forEach((time, team) => {
      if (focus === null ? time < NARROWEST_BOX * whole : team !== nodes[focus].team) return;
      const top = depths && depths + 0.5;
      graph.append(
        button({ class: "all", style: `width:100%;top:${top * BOX_HEIGHT}px` }, () => go({ zoom: null }), teamHeading(team)),
        ...above.map((path, depth) => box(path, 0, 1, top + depth + 1)));
      depths = top + above.length + 1;
      layOut(focus === null ? roots[team] : callees[focus], 0, 1, depths);
    });
    graph.style.height = `${depths * BOX_HEIGHT}px`;
  }

  function zoom() {
    const path = nodeNamed(addressed("zoom"));
    // Drawing replaces the box that had the focus.
    const hadFocus = host.contains(document.activeElement);
    draw(path);
    if (hadFocus) graph.querySelectorAll("button")[path === null ? 0 : lineageOf(path).length]?.focus();
    hideTip();
  }

  /** @param {number} path @param {number} left @param {number} width @param {number} depth */
  function box(path, left, width, depth) {
    const { name, address, mark } = subjectOf(nodes[path], path);
    const { kind, colour } = lookOf(nodes[path]);
    const style = `left:${span(left)};width:${span(width)};top:${depth * BOX_HEIGHT}px;${colour}`;
    const element = button({ id: `box-${path}`, class: kind, style, "aria-label": describePath(path).join(", ") }, () => {
      const zoomed = { zoom: pathName(path) };
      if (address) follow(address(), zoomed);
      else go(zoomed);
    }, width > 0.02 && el("span", {}, name, el("small", {}, `${mark(percent(nodes[path].totalShare))} total`)));
    element.addEventListener("pointermove", (event) => showTip(describePath(path), event.clientX, event.clientY));
    return element;
  }

  graph.addEventListener("pointerleave", hideTip);
  host.append(graph);
  if (report.regions.length > report.palette.length) {
    host.append(el("p", { class: "legend" }, el("span", {}, swatch(null), `regions other than the ${report.palette.length} with the most own time`)));
  }
  watchAddress(["zoom"], zoom);
}

// The flame graph, callers on top. Its boxes are buttons, so the keyboard reaches them.
import { addressed, follow, go, watchAddress } from "./address.js";
import { BOX_HEIGHT, boxesOf, boxStyle, depthBelow, NARROWEST_BOX, onNewWidth, roomIn } from "./boxes.js";
import { button, el, hidePointersTip, hideTip, showTip } from "./dom.js";
import { countOf, duration, percent } from "./format.js";
import { shortName } from "./labels.js";
import { nodeNamed, pathName } from "./names.js";
import { callees, lineageOf, nodes, roots, teamTitles } from "./nodes.js";
import { report } from "./report.js";
import { counted } from "./samples.js";
import { greyLegend } from "./selection.js";
import { lookOf, subjectOf } from "./subjects.js";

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
  const basis = "calls" in node ? countOf(node.calls, "call") : node.samples ? `Estimated from ${counted(node.samples)}` : "Samples do not see this time";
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
    const [tree, pixels] = [{ below: callees, size: (/** @type {number} */ path) => nodes[path].total }, graph.clientWidth];
    let depths = 0;
    graph.replaceChildren();
    teamTimes.forEach((time, team) => {
      if (focus === null ? time < NARROWEST_BOX * whole : team !== nodes[focus].team) return;
      const top = depths && depths + 0.5;
      const boxes = [...above.map((node, depth) => ({ node, left: 0, width: 1, depth: top + depth + 1 })),
        ...boxesOf(tree, focus === null ? roots[team] : callees[focus], whole, top + above.length + 1)];
      graph.append(button({ class: "all", style: `width:100%;top:${top * BOX_HEIGHT}px` }, () => go({ zoom: null }), teamHeading(team)),
        ...boxes.map((each) => pathBox(each, pixels)));
      depths = depthBelow(boxes, top + 1);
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

  /** @param {import("./boxes.js").Box} box @param {number} pixels */
  function pathBox(box, pixels) {
    const path = box.node;
    const { name, address, mark } = subjectOf(nodes[path], path);
    const { kind, colour } = lookOf(nodes[path]);
    const style = boxStyle(box) + colour;
    const element = button({ id: `box-${path}`, class: kind, style, "aria-label": describePath(path).join(", ") }, () => {
      const zoomed = { zoom: pathName(path) };
      if (address) follow(address(), zoomed);
      else go(zoomed);
    }, box.width > 0.02 && el("span", {}, shortName(name, roomIn(box, pixels)), el("small", {}, `${mark(percent(nodes[path].totalShare))} total`)));
    element.addEventListener("pointermove", (event) => showTip(describePath(path), event.clientX, event.clientY));
    return element;
  }

  graph.addEventListener("pointerleave", hidePointersTip);
  host.append(graph, greyLegend());
  watchAddress(["zoom"], zoom);
  onNewWidth(graph, () => draw(nodeNamed(addressed("zoom"))));
}

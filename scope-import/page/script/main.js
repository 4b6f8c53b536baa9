// Fills the sections that the template left in the page.
import { attachAddress } from "./address.js";
import { showBalance } from "./balance.js";
import { byId, hideTipOnScroll } from "./dom.js";
import { showDurations } from "./durations.js";
import { showFiles } from "./files.js";
import { showFindings } from "./findings.js";
import { showFlame } from "./flame.js";
import { showHot } from "./hot.js";
import { showMpi } from "./mpi.js";
import { showOpenMp } from "./openmp.js";
import { showOverview } from "./overview.js";
import { attachPanel } from "./panel.js";
import { report } from "./report.js";
import { showRuns } from "./runs.js";
import { showSteps } from "./steps.js";
import { attachTheme } from "./theme.js";
import { showTimeline } from "./timeline.js";
import { showTree } from "./tree.js";
import { showWaiting } from "./waiting.js";

attachTheme();
hideTipOnScroll();

if (report.samples) showHot(byId("hot"), report.samples);
showFindings(byId("findings"));
if (report.waiting) showWaiting(byId("waiting"), report.waiting.rows);
if (report.runs) showRuns(byId("runs"), report.runs);
if (report.regions.length || report.samples) {
  showOverview(byId("overview"), byId("findings"));
  showTree(byId("tree"));
  showFlame(byId("flame"));
  attachPanel();
}
if (report.timeline) showTimeline(byId("timeline"), report.timeline);
if (report.steps) showSteps(byId("steps"), report.steps);
if (report.regions.some(({ histogram }) => histogram)) showDurations(byId("durations"));
if (report.balance) showBalance(byId("ranks"), report.balance);
if (report.mpi) showMpi(byId("mpi"), report.mpi);
if (report.openmp) showOpenMp(byId("openmp"), report.openmp);
if (report.files.length) showFiles(byId("source"));
attachAddress();

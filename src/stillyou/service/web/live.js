import { $, linkValues, showProblem } from "./page.js";
import { showLive } from "./panel.js";

const { session, token } = linkValues();
if (token) showLive($("panel"), { session, token });
else showProblem("This page needs the whole link that your app gave you.");

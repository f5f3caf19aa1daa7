// Starts a drawn page.

import { Viewer } from "./viewer.js";

new Viewer().open();

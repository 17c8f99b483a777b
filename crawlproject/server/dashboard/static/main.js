import "./drafts.js";
import "./forms.js";
import "./job_lists.js";
import "./live.js";
import "./more.js";
import "./switches.js";

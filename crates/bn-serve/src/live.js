
// The address is the whole state: the findings are its query, and the target is its fragment.
const byId = (id) => document.getElementById(id);
const findings = () => new URLSearchParams(location.search);
const cards = [];
let variables = [];
let asking = new AbortController();

const indexOf = (name) => variables.findIndex((variable) => variable.name === name);
const targetIndex = () => indexOf(new URLSearchParams(location.hash.slice(1)).get("target"));

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function change(edit) {
  const all = findings();
  edit(all);
  const address = Object.assign(new URL(location), { search: all });
  history.pushState((history.state ?? 0) + 1, "", address);
  update();
}

function toggle(name, state) {
  change((all) => (all.get(name) === state ? all.delete(name) : all.set(name, state)));
}

async function ask(path, signal) {
  const response = await fetch(path + location.search, { signal });
  if (response.ok) return response.json();
  throw response.status === 422 ? await response.json() : { error: `the server refused: ${response.statusText}` };
}

async function update() {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const target = targetIndex();
  byId("target").value = target < 0 ? "" : target;
  byId("undo").disabled = !history.state;
  byId("findings").replaceChildren(...[...findings()].map(findingRow));
  stage.ariaBusy = true;
  try {
    (await ask("/beliefs", signal)).forEach(redraw);
    showFault(null);
    if (target >= 0) showExplanation(await ask(`/explain/${target}`, signal));
    byId("explanation").hidden = target < 0;
  } catch (fault) {
    if (signal.aborted) return;
    showFault(fault.error ? fault : { error: "the server does not answer" });
    byId("explanation").hidden = true;
  }
  stage.ariaBusy = false;
}

function redraw(card, index) {
  if (cards[index] === card) return;
  const node = nodes[index];
  // The nodes after the variables are utilities, which take no finding.
  if (index >= variables.length) return void (node.innerHTML = cards[index] = card);
  const { name, states } = variables[index];
  const buttons = () => [...node.querySelectorAll(states.length ? ".state" : ":scope > g")];
  const focused = buttons().indexOf(document.activeElement);
  node.innerHTML = cards[index] = card;
  buttons().forEach((button, state) => {
    const shown = [...button.querySelectorAll(".value, .moments")].map((each) => each.textContent).join(" ");
    Object.assign(button, { tabIndex: 0, role: "button", ariaLabel: `${name} ${states[state] ?? ""} ${shown}` });
    if (states.length) button.ariaPressed = findings().get(name) === states[state];
    button.onclick = () => (states.length ? toggle(name, states[state]) : type(`${name}=`));
    button.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      button.onclick();
    };
  });
  buttons()[focused]?.focus();
}

function type(text) {
  byId("typed").value = text;
  byId("typed").focus();
}

function link(name, text = name) {
  return element("button", { className: "link", onclick: () => indexOf(name) >= 0 && reveal(nodes[indexOf(name)]) }, text);
}

function findingRow([name, state]) {
  const onclick = () => change((all) => all.delete(name));
  return element("li", {}, link(name, `${name}=${state}`), element("button", { onclick }, "Withdraw"));
}

// The bars of the last possible findings would mislead, so they are hidden meanwhile.
function showFault(fault) {
  const culprits = fault?.culprits ?? [];
  byId("fault").hidden = !fault;
  stage.classList.toggle("stale", Boolean(fault));
  byId("fault").querySelector("p").textContent = fault ? `No answer: ${fault.error}.` : "";
  const rows = [...findings()].filter(([name]) => culprits.includes(name)).map(findingRow);
  byId("fault").querySelector("ul").replaceChildren(...rows);
  nodes.forEach((node, index) => node.classList.toggle("culprit", culprits.includes(variables[index]?.name)));
}

function ranking(values, extra = () => "") {
  const ranked = Object.entries(values).sort((a, b) => b[1] - a[1]);
  return ranked.map(([name, value]) => {
    const meter = element("meter", { max: Math.max(ranked[0][1], 1e-4), value: value ?? 0 });
    const number = element("span", { className: "number" }, value?.toFixed(4) ?? "needed");
    return element("li", {}, link(name), extra(name), meter, number);
  });
}

function showExplanation({ why, next }) {
  const conflict = (name) => (why.Ok.conflicting.includes(name) ? element("span", { className: "conflict" }, "conflicts") : "");
  const show = (id, rows, otherwise) => byId(id).replaceChildren(...(rows?.length ? rows : [element("li", {}, otherwise)]));
  show("why", why.Ok && ranking(why.Ok.shift, conflict), why.Err ?? "There are no findings.");
  byId("unit").textContent = next.Ok?.value ? "Gain in expected utility, if seen before this decision." : "Bits of information about the target.";
  show("next", next.Ok && ranking(next.Ok.value ?? next.Ok.information).slice(0, 15), next.Err ?? "Nothing is left.");
}

byId("target").onchange = ({ target: { value } }) => {
  const hash = value && new URLSearchParams({ target: variables[value].name });
  history.replaceState(history.state, "", Object.assign(new URL(location), { hash }));
  update();
};
document.querySelector("aside form").onsubmit = (event) => {
  event.preventDefault();
  // A name may hold "=" itself.
  const text = byId("typed").value.trim();
  const name = variables.find(({ name }) => text.startsWith(`${name}=`))?.name ?? text.split("=")[0];
  if (text) change((all) => all.set(name.trim(), text.slice(name.length + 1).trim()));
  type("");
};
byId("clear").onclick = () => change((all) => [...all.keys()].forEach((name) => all.delete(name)));
byId("undo").onclick = () => history.back();
addEventListener("keydown", (event) => {
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !event.target.matches("input")) byId("undo").click();
});
addEventListener("popstate", update);

fetch("/variables").then(async (response) => {
  variables = await response.json();
  const options = variables.map(({ name }, index) => new Option(name, index));
  byId("target").append(...options.sort((a, b) => a.text.localeCompare(b.text)));
  update();
});

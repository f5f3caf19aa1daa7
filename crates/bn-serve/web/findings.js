// Reading, spelling and combining findings. Only the server judges whether one is sound.

import { simplified } from "../../bn-draw/web/search.js";

/** @import { Finding, Model, Variable } from "./model.js" */

/** @typedef {"is" | "not" | "do" | "likelihood"} Kind */

/**
 * @param {Kind} kind
 * @param {string} name
 */
export function keyOf(kind, name) {
  if (kind === "is") return name;
  return kind === "not" ? `${name}!` : `${kind}(${name})`;
}

/**
 * What a finding's key says, and of which variable. A name that looks like another form wins.
 * @param {Model} model
 * @param {string} key
 * @returns {{kind: Kind, name: string}}
 */
export function subjectOf(model, key) {
  if (model.indices.has(key)) return { kind: "is", name: key };
  const [, form, name] = /^(do|likelihood)\((.*)\)$/s.exec(key) ?? [];
  if (form === "do" || form === "likelihood") return { kind: form, name };
  return key.endsWith("!") ? { kind: "not", name: key.slice(0, -1) } : { kind: "is", name: key };
}

/**
 * @param {Model} model
 * @param {Finding[]} findings
 * @param {string} name
 */
export function findingsOn(model, findings, name) {
  return findings.filter(([key]) => subjectOf(model, key).name === name);
}

/**
 * A finding in words, with the label that the picture shows.
 * @param {Model} model
 * @param {Finding} finding
 */
export function spoken(model, [key, value]) {
  const { kind, name } = subjectOf(model, key);
  const variable = model.variables[model.indices.get(name) ?? -1];
  const label = variable?.label ?? name;
  if (kind === "do") return `do(${label} = ${value})`;
  if (kind === "likelihood") return `${label}: likelihood ${value.split(",").join(" : ")}`;
  const states = statesIn(variable, value);
  return kind === "is" ? `${label} = ${states.join(" or ")}` : `${label} ≠ ${states.join(", ")}`;
}

/**
 * The states that `a|b` lists.
 * @param {Variable | undefined} variable
 * @param {string} value
 */
function statesIn(variable, value) {
  return variable?.states.includes(value) ? [value] : value.split("|").map((state) => state.trim());
}

/**
 * The states that a variable's findings name or leave.
 * @param {Model} model
 * @param {Finding[]} findings
 * @param {Variable} variable
 */
export function statesLeft(model, findings, variable) {
  let left = variable.states;
  for (const [key, value] of findingsOn(model, findings, variable.name)) {
    const { kind } = subjectOf(model, key);
    if (kind === "likelihood") continue;
    const named = statesIn(variable, value);
    left = left.filter((state) => named.includes(state) !== (kind === "not"));
  }
  return left;
}

/**
 * The findings, without those that say which states a variable may have.
 * @param {Model} model
 * @param {Finding[]} findings
 * @param {string} name
 */
export function reopened(model, findings, name) {
  return findings.filter(
    ([key]) => subjectOf(model, key).name !== name || key === keyOf("likelihood", name),
  );
}

/**
 * The findings with one more, which replaces any that it revises. Exclusions add up.
 * @param {Model} model
 * @param {Finding[]} findings
 * @param {Finding} finding
 * @returns {Finding[]}
 */
export function withFinding(model, findings, finding) {
  const [key, value] = finding;
  const { kind, name } = subjectOf(model, key);
  if (kind === "likelihood") return [...findings.filter(([other]) => other !== key), finding];
  const exclusions =
    kind === "not" ? findings.filter((other) => other[0] === key && other[1] !== value) : [];
  return [...reopened(model, findings, name), ...exclusions, finding];
}

/**
 * The findings, changed so that a variable is in one of `states`. All of them, or none, say nothing.
 * @param {Model} model
 * @param {Finding[]} findings
 * @param {Variable} variable
 * @param {string[]} states
 * @returns {Finding[]}
 */
export function withStates(model, findings, variable, states) {
  const others = reopened(model, findings, variable.name);
  const excluded = variable.states.filter((state) => !states.includes(state));
  if (states.length === 0 || excluded.length === 0) return others;
  if (excluded.length < states.length)
    return [...others, [keyOf("not", variable.name), excluded.join("|")]];
  return [
    ...others,
    [variable.name, variable.states.filter((state) => states.includes(state)).join("|")],
  ];
}

/**
 * Reads a typed finding, whose variable may go by its label.
 * @param {Model} model
 * @param {string} typed
 * @returns {Finding | undefined} Nothing, if it has no `=`.
 */
export function typedFinding(model, typed) {
  const text = typed.trim().replace("≠", "!=");
  // `do(X=a)` is how the command writes an intervention.
  const inner = /^do\((.*=.*)\)$/.exec(text)?.[1];
  const whole = inner ?? text;
  /** @type {Finding | undefined} */
  let unknown;
  // A name may hold "=" itself, so each one is tried.
  for (const { index } of whole.matchAll(/=/g)) {
    const subject = subjectOf(model, whole.slice(0, index).trim());
    const kind = inner ? "do" : subject.kind;
    const value = whole.slice(index + 1).trim();
    const variable = variableCalled(model, subject.name.trim());
    if (variable) return [keyOf(kind, variable.name), value];
    unknown ??= [keyOf(kind, subject.name.trim()), value];
  }
  return unknown;
}

/**
 * The variable with this name, or else the only one whose name or label reads like it.
 * @param {Model} model
 * @param {string} text
 */
function variableCalled(model, text) {
  const index = model.indices.get(text);
  if (index !== undefined) return model.variables[index];
  const wanted = simplified(text);
  const alike = model.variables.filter(({ name, label }) =>
    [name, label].map(simplified).includes(wanted),
  );
  return alike.length === 1 ? alike[0] : undefined;
}

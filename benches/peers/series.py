"""Filtering, smoothing, decoding and EM on one long sequence.

Posteriors are reported as the log-likelihood, and then a list for each compared row.
Each peer imports its own library, so that none pays for the others.
"""

import importlib
import os
from typing import Any

import numpy as np
from cell import Cell, Job, median


def at_rows(job: Job, log_likelihood: float, posteriors: Any) -> list[list[float]]:
    return [[float(log_likelihood)], *np.asarray(posteriors)[job["rows"]].tolist()]


def hidden_markov_model(job: Job) -> Any:
    from hmmlearn.hmm import CategoricalHMM

    families = job["families"]
    states = families["X@0"]["states"]
    model = CategoricalHMM(
        states,
        n_features=families["Y@0"]["states"],
        implementation="scaling",
        init_params="",
        n_iter=1,
    )
    model.startprob_ = np.array(families["X@0"]["table"])
    model.transmat_ = np.reshape(families["X@1"]["table"], (states, -1))
    model.emissionprob_ = np.reshape(families["Y@0"]["table"], (states, -1))
    return model


def hmmlearn(job: Job) -> Cell:
    from hmmlearn._hmmc import forward_scaling

    model = hidden_markov_model(job)
    readings = np.reshape(job["readings"]["Y"], (-1, 1))

    def forward() -> Any:
        # This is the work of `score`, which does not return the filtered beliefs.
        likelihoods = model._compute_likelihood(readings)
        return forward_scaling(model.startprob_, model.transmat_, likelihoods)

    if job["task"] == "filter":
        seconds, (log_likelihood, beliefs, _) = median(job, forward)
        return Cell(seconds, at_rows(job, log_likelihood, beliefs))
    if job["task"] == "smooth":
        seconds, found = median(job, lambda: model.score_samples(readings))
        return Cell(seconds, at_rows(job, *found))
    if job["task"] == "path":
        seconds, (log_probability, _) = median(job, lambda: model.decode(readings))
        return Cell(seconds, [[log_probability]])
    seconds, fitted = median(job, lambda: hidden_markov_model(job).fit(readings))
    tables = [fitted.transmat_, fitted.emissionprob_]
    return Cell(seconds, [table.ravel().tolist() for table in tables])


def dynamax(job: Job) -> Cell:
    """Each call is compiled beforehand. It has no single step of EM to time."""
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    inference = importlib.import_module("dynamax.hidden_markov_model.inference")

    states = job["families"]["X@0"]["states"]
    first, transition, sensor = (
        jax.numpy.array(job["families"][name]["table"])
        for name in ("X@0", "X@1", "Y@0")
    )
    transition = transition.reshape(states, -1)
    log_sensor = jax.numpy.log(sensor.reshape(states, -1)).T
    readings = jax.numpy.array(job["readings"]["Y"])

    def answer(readings: Any) -> Any:
        model = first, transition, log_sensor[readings]
        if job["task"] == "filter":
            found = inference.hmm_filter(*model)
            return found.marginal_loglik, found.filtered_probs
        if job["task"] == "smooth":
            found = inference.hmm_smoother(*model)
            return found.marginal_loglik, found.smoothed_probs
        return inference.hmm_posterior_mode(*model)

    compiled = jax.jit(answer).lower(readings).compile()
    seconds, found = median(job, lambda: jax.block_until_ready(compiled(readings)))
    if job["task"] != "path":
        return Cell(seconds, at_rows(job, *found))
    moves = np.log(transition[found[:-1], found[1:]]).sum()
    total = np.log(first[found[0]]) + moves + log_sensor[readings, found].sum()
    return Cell(seconds, [[float(total)]])


def statsmodels(job: Job) -> Cell:
    from statsmodels.tsa.statespace import kalman_smoother

    n = job["families"]["X@0"]["dimension"]

    def matrix(name: str, part: str) -> Any:
        return np.reshape(job["families"][name][part], (n, n))

    model = kalman_smoother.KalmanSmoother(n, n)
    model.bind(np.array(job["readings"]["Y"], dtype=float).reshape(-1, n))
    model["transition"] = matrix("X@1", "weights")
    model["selection"] = np.eye(n)
    model["state_cov"] = matrix("X@1", "covariance")
    model["design"] = matrix("Y@0", "weights")
    model["obs_cov"] = matrix("Y@0", "covariance")
    model.initialize_known(np.zeros(n), matrix("X@0", "covariance"))
    if job["task"] == "filter":
        seconds, found = median(job, model.filter)
        means, covariances = found.filtered_state, found.filtered_state_cov
    else:
        model.set_smoother_output(
            kalman_smoother.SMOOTHER_STATE | kalman_smoother.SMOOTHER_STATE_COV
        )
        seconds, found = median(job, model.smooth)
        means, covariances = found.smoothed_state, found.smoothed_state_cov
    moments = np.hstack([means.T, np.diagonal(covariances)])
    return Cell(seconds, at_rows(job, found.llf_obs.sum(), moments))


def pyagrum(job: Job) -> Cell:
    # Its classes lack type annotations.
    gum = importlib.import_module("pyagrum")
    ktbn = importlib.import_module("pyagrum.ktbn")
    gum.setNumberOfThreads(1)

    def node(name: str) -> str:
        return name.replace("@", "[") + "]"

    net = ktbn.KTBN(2)
    for name in [*job["hidden"], *job["readings"]]:
        states = job["families"][f"{name}@0"]["states"]
        net.addTemporal(gum.RangeVariable(name, "", 0, states - 1))
    for name, family in job["families"].items():
        # A table's first variable varies fastest.
        for parent in reversed(family["parents"]):
            net.addArc(node(parent), node(name))
        net.cpt(node(name)).fillWith(family["table"])

    inference = ktbn.KTBNInference(net)
    for name in job["hidden"]:
        inference.addTarget(name)
    for name, column in job["readings"].items():
        for step, state in enumerate(column):
            inference.addObservation(name, step, state)
    seconds, _ = median(job, lambda: inference.makeInference(job["steps"]))
    # This is a natural logarithm, though its documentation says base 2.
    answers = [[inference.logObservationProbability()]]
    for row in job["rows"]:
        tables = [inference.posterior(name, row) for name in job["hidden"]]
        answers.append([p for table in tables for p in table.tolist()])
    return Cell(seconds, answers)


def read_frame(job: Job, frame: Any) -> list[list[float]]:
    log_likelihood = frame.pop("log_likelihood").sum()
    return at_rows(job, log_likelihood, frame)


def module(job: Job) -> Cell:
    """Not a rival: our own Python module, on a chain."""
    import bnrs
    import pandas as pd

    bnrs.set_threads(1)
    net = bnrs.load(job["path"])
    assert isinstance(net, bnrs.DynamicNetwork)
    states = pd.Index(net.states("Y"))
    frame = pd.DataFrame({"Y": pd.Categorical.from_codes(job["readings"]["Y"], states)})
    seconds, found = median(job, lambda: net.predict(frame, targets="X", smooth=True))
    return Cell(seconds, read_frame(job, found))


def parquet(job: Job) -> Cell:
    """Not a rival: it reads the answers that our command wrote."""
    import pandas as pd

    return Cell(0.0, read_frame(job, pd.read_parquet(job["path"])))


PEERS = {
    "hmmlearn": hmmlearn,
    "dynamax": dynamax,
    "statsmodels": statsmodels,
    "pyAgrum": pyagrum,
    "module": module,
    "Parquet": parquet,
}

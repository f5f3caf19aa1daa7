"""Forward sampling. The answers are each variable's frequencies."""

from cell import Cell, Job
from rscript import timed_in_r

SETUP = """
net <- bnlearn::read.bif(arguments[1])
set.seed(0)
call <- function() bnlearn::rbn(net, as.integer(arguments[2]))
answers <- function(drawn) lapply(drawn[arguments[-(1:2)]], function(x) proportions(table(x)))
"""


def bnlearn(job: Job) -> Cell:
    return timed_in_r(SETUP, job["path"], str(job["rows"]), *job["names"])


PEERS = {"bnlearn": bnlearn}

"""Maximum likelihood from complete rows in memory. The answers are the tables."""

from cell import Cell, Job
from rscript import timed_in_r

SETUP = """
net <- bnlearn::read.bif(arguments[1])
rows <- as.integer(arguments[3])
wanted <- arguments[-(1:3)]
input <- file(arguments[2], "rb")
data <- as.data.frame(sapply(wanted, simplify = FALSE, function(name) {
  codes <- readBin(input, "integer", rows, size = 1, signed = FALSE) + 1L
  structure(codes, levels = dimnames(net[[name]]$prob)[[1]], class = "factor")
}))
graph <- bnlearn::bn.net(net)
call <- function() bnlearn::bn.fit(graph, data, replace.unidentifiable = TRUE)
answers <- function(fitted) lapply(wanted, function(name) {
  table <- fitted[[name]]$prob
  parents <- names(dimnames(net[[name]]$prob))[-1]
  if (length(parents) == 0) table else aperm(table, c(name, rev(parents)))
})
"""


def bnlearn(job: Job) -> Cell:
    return timed_in_r(SETUP, job["path"], job["data"], str(job["rows"]), *job["names"])


PEERS = {"bnlearn": bnlearn}

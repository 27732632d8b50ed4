"""Runs a rewrite under the oracles that must watch it work: notifications and promises."""

from ircore import Operation
from ircore.drivers import NoConvergence
from ircore.rewriter import PreconditionError, Rewriter
from ircore.rewrites import Rewrite
from oracles.notifications import Recorder, Replica, check_notifications
from oracles.outcome import Outcome, Problem
from oracles.promise import check_promise


def watch(program: Operation, kind: type[Rewrite], rewriter: type[Rewriter] = Rewriter) -> Outcome:
    module = program.clone()
    before, recorder = Replica(module), Recorder()
    rewrite = kind(rewriter(recorder))
    try:
        rewrite.run(module)
    except PreconditionError as error:
        return Outcome(problem=Problem("crash", "process", str(error), "a precondition of the rewriter"))
    except NoConvergence as error:
        return Outcome(problem=Problem("hang", "process", str(error), "no convergence"))
    problem = check_notifications(before, recorder.events, module)
    for promise in rewrite.promises:
        problem = problem or check_promise(*promise)
    return Outcome(module, recorder.refusal, problem=problem)

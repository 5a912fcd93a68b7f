"""onnxruntime, and worker processes to keep it in, since some sizes crash or hang it."""

import ctypes
import multiprocessing
import os
import resource
import signal
import traceback

import numpy as np
import onnxruntime

SECONDS = 0.25  # of processor time, for one result of a worker
MEMORY = 2 << 30
MAX_RESULT_BYTES = 1 << 19
CRASH = "onnxruntime crashed or hung"
LIBC, M_PERTURB = ctypes.CDLL(None), -6


class Invalid(Exception):
    """A model does not load or does not run."""


class Crashed(Exception):
    """A worker died or ran out of time."""


def load(model, optimize=False, reuse=True):
    """A session for a serialized model."""
    options, levels = onnxruntime.SessionOptions(), onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_ALL if optimize else levels.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.enable_mem_reuse = options.enable_mem_pattern = reuse
    options.add_session_config_entry("session.disable_prepacking", "0" if optimize else "1")
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"], enable_fallback=0
        )
    except Exception as error:  # onnxruntime's errors have no common base
        raise Invalid(str(error)) from error


def run(session, feeds, fill=0):
    """Some kernels leave an output unwritten. If its memory is new, each byte is then `fill`."""
    LIBC.mallopt(M_PERTURB, fill ^ 0xFF)
    try:
        return session.run(None, feeds)
    except Exception as error:
        raise Invalid(str(error)) from error
    finally:
        LIBC.mallopt(M_PERTURB, 0)


def serve(pipe):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    while True:
        function, arguments = pipe.recv()
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        try:
            for result in function(*arguments):
                pipe.send((result,))
                signal.setitimer(signal.ITIMER_PROF, SECONDS)
            pipe.send(None)
        except Invalid as error:
            pipe.send(error)
        except MemoryError:
            return
        except Exception:
            pipe.send(RuntimeError(traceback.format_exc()))


class Worker:
    """A process that runs generators, and is replaced when it dies."""

    def __init__(self):
        self.process = self.pipe = None

    def start(self):
        context = multiprocessing.get_context("fork")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=self.main, args=(theirs,), daemon=True)
        self.process.start()
        theirs.close()

    def main(self, pipe):
        self.pipe.close()  # so that the worker ends with its parent
        serve(pipe)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.join()
            self.process = None

    def call(self, function, *arguments):
        """Yields what `function` does. The caller must take it all."""
        if not self.process:
            self.start()
        try:
            self.pipe.send((function, arguments))
            while message := self.pipe.recv():
                if isinstance(message, Exception):
                    raise message
                yield message[0]
        except (EOFError, ConnectionError):
            self.stop()
            raise Crashed from None


def each_run(model, optimize, all_feeds, fill):
    session = load(model, optimize, reuse=not fill)
    names = [output.name for output in session.get_outputs()]
    yield "loaded"
    for feeds in all_feeds:
        try:
            arrays = run(session, feeds, fill)
            size = sum(array.nbytes for array in arrays if isinstance(array, np.ndarray))
            yield dict(zip(names, arrays, strict=True)) if size < MAX_RESULT_BYTES else "too large"
        except Invalid as error:
            yield str(error)


def execute(worker, model, all_feeds, optimize=False, fill=0):
    """For each feed, the outputs by name or the text of a failure. Invalid if it does not load."""
    results = []
    while len(results) < len(all_feeds):
        stream = worker.call(each_run, model, optimize, all_feeds[len(results) :], fill)
        try:
            next(stream)
        except Crashed:
            raise Invalid(CRASH) from None
        try:
            results.extend(stream)
        except Crashed:
            results.append(CRASH)
    return results[: len(all_feeds)]  # it may also crash as the session ends

"""Python imports this as it starts, if a test has put this folder on PYTHONPATH."""

import harness_tracing

harness_tracing.trace_this_process()

"""One function a command, whose signature and docstring are the only declaration of its options.

The command line reads them for `--help` and completion, so each function imports its analysis only when it is called.
"""

# In the order of `latentsig --help`. Each is a module here, with a function of the same name.
NAMES = (
    "demo",
    "inspect",
    "discover",
    "trend",
    "predict",
    "embed",
    "associate",
    "differential",
    "enrich",
    "network",
    "fetch",
    "literature",
)

"""`latentsig demo`."""

from latentsig.cli import options as o
from latentsig.cli import terminal


def demo(
    seed: o.Seed = None,
    threads: o.Threads = None,
    out: o.Out = "latentsig-demo",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    """Run discover and trend on a bundled cohort.

    \b
    Example:
      latentsig demo --out demo
    """
    result = terminal.call("demo", locals())
    if not quiet:
        terminal.show(result.discover, out)
        terminal.say("")
        terminal.show(result.trend, f"{out}/trend")

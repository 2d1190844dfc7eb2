"""Where the process begins. It imports next to nothing, so that Ctrl+C is quiet from the first moment."""


def main(checkout: str | None = None) -> int:
    try:
        import signal

        # An interrupt inside an import can come out as any error. There is nothing to save yet, so just end.
        usual = signal.getsignal(signal.SIGINT)
        abrupt = signal.SIG_DFL if usual is signal.default_int_handler else usual
        signal.signal(signal.SIGINT, abrupt)
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # run.py holds it back until here
        import gc
        from pathlib import Path

        gc.set_threshold(100_000)  # imports and long lists make many objects and no garbage
        from blog_topics import cli

        try:
            signal.signal(signal.SIGINT, usual)
            return cli.main(checkout=Path(checkout) if checkout else None)
        finally:
            signal.signal(signal.SIGINT, abrupt)
            gc.freeze()  # or Python looks through every object once more as it exits
    except KeyboardInterrupt:
        return 1

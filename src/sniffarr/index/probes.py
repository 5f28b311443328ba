"""Which release is probed next, and what a probe found."""


class Probes:
    pass

"""SANE with only its two simulated backends, so that no test looks at the network."""

from biometrics.scanner import Fault, Scanner, ScannerFault, acquire

# A scan of the `test` backend that lasts about ten seconds.
SLOWLY = {"read-delay": "yes", "read-delay-duration": "200000"}


def configure_sane(folder, *backends):
    folder.mkdir(exist_ok=True)
    (folder / "dll.conf").write_text("\n".join(backends) + "\n")
    return folder


def simulated(folder, options, dpi=50):
    return Scanner("test:0", dpi=dpi, options=options, config=configure_sane(folder, "test"))


def acquire_simulated(scanner):
    """The `test` backend hangs by itself, in about one scan of 300."""
    try:
        return acquire(scanner)
    except ScannerFault as fault:
        if fault.fault is not Fault.HUNG:
            raise
    return acquire(scanner)

"""Faults that a user can act on. A message names the cause and the next step, never a resident."""


class TGAgeError(Exception):
    """A fault that trying again will not cure: bad data, a bad setting, a missing model."""


class TransientError(TGAgeError):
    """A fault that may pass by itself, such as a server that is restarting."""


class TooFewDeathsError(TGAgeError):
    """The cohort cannot support a fit."""


class WeightsUnavailableError(TGAgeError):
    """TabPFN's weights cannot be had on this worker."""


class DamagedModelError(TGAgeError):
    """A stored model no longer matches its checksum."""

"""A video track's dynamic range."""

DOLBY_VISION_RECORDS = (b"dvcC", b"dvvC", b"dvwC")

_BY_TRANSFER = {16: "HDR10", 18: "HLG"}  # ITU-T H.273


def dynamic_range(*, dolby_vision: bool, transfer: int, mastered: bool) -> str:
    if dolby_vision:
        return "DV"
    return _BY_TRANSFER.get(transfer, "HDR10" if mastered else "")

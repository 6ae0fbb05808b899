CPP_NAMES: dict[str, str] = {}
VCRUNTIME = ["memcpy"]

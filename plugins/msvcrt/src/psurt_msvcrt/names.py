"""The decorated names of the C++ functions, and the names that vcruntime140 answers to."""

_OTHER_CLASSES = ("bad_cast", "bad_typeid", "__non_rtti_object")


def _members(pattern: str, *classes: str) -> str:
    """Each class was moved into namespace std, which also changes how a name refers back to it."""
    return " ".join(
        pattern.format(name=name + scope, same=same)
        for name in classes
        for scope, same in (("@", "0"), ("@std@", "01"))
    )


def _class_names(name: str) -> dict[str, str]:
    patterns = {
        "default": "??0{name}@QAE@XZ ??_F{name}@QAEXXZ",
        "from_text": "??0{name}@QAE@PBD@Z",
        "from_reference": "??0{name}@QAE@ABQBD@Z ??0{name}@AAE@PBQBD@Z",
        "copy": "??0{name}@QAE@ABV{same}@@Z",
        "vtable": "??_7{name}@6B@",
    }
    return {f"cpp_{name}_{part}": _members(pattern, name) for part, pattern in patterns.items()}


#: By the guest code's name, which is not exported itself if it starts with `cpp_`.
CPP_NAMES = {
    **{key: value for name in ("exception", *_OTHER_CLASSES, "bad_alloc") for key, value in _class_names(name).items()},
    "cpp_exception_from_constant": _members("??0{name}@QAE@ABQBDH@Z", "exception"),
    "cpp_exception_what": _members("?what@{name}@UBEPBDXZ", "exception"),
    "cpp_exception_destroy": _members("??1{name}@UAE@XZ", "exception", *_OTHER_CLASSES),
    "cpp_exception_assign": _members("??4{name}@QAEAAV{same}@ABV{same}@@Z", "exception", *_OTHER_CLASSES),
    "cpp_type_vtable": "??_7type_info@@6B@",
    "cpp_type_destroy": "??1type_info@@UAE@XZ ?_type_info_dtor_internal_method@type_info@@QAEXXZ",
    "cpp_type_name": "?name@type_info@@QBEPBDXZ",
    "cpp_type_name_in_list": "?name@type_info@@QBEPBDPAU__type_info_node@@@Z "
    "?_name_internal_method@type_info@@QBEPBDPAU__type_info_node@@@Z",
    "cpp_type_raw_name": "?raw_name@type_info@@QBEPBDXZ",
    "cpp_type_equals": "??8type_info@@QBEHABV0@@Z ??8type_info@@QBE_NABV0@@Z",
    "cpp_type_differs": "??9type_info@@QBEHABV0@@Z ??9type_info@@QBE_NABV0@@Z",
    "cpp_type_before": "?before@type_info@@QBEHABV1@@Z ?before@type_info@@QBE_NABV1@@Z",
    "cpp_new": "??2@YAPAXI@Z ??_U@YAPAXI@Z ??2@YAPAXIHPBDH@Z ??_U@YAPAXIHPBDH@Z",
    "free": "??3@YAXPAX@Z ??_V@YAXPAX@Z",
    "_open": "?_open@@YAHPBDHH@Z",
    "_wopen": "?_wopen@@YAHPB_WHH@Z",
    "_sopen": "?_sopen@@YAHPBDHHH@Z",
    "_wsopen": "?_wsopen@@YAHPB_WHHH@Z",
    "_swprintf_c": "?swprintf@@YAHPAGIPBGZZ ?swprintf@@YAHPA_WIPB_WZZ",
    "_vswprintf_c": "?vswprintf@@YAHPAGIPBGPAD@Z ?vswprintf@@YAHPA_WIPB_WPAD@Z",
    "_invalid_parameter": "?_invalid_parameter@@YAXPBG00II@Z",
    "terminate": "?terminate@@YAXXZ",
    "unexpected": "?unexpected@@YAXXZ",
    "set_terminate": "?set_terminate@@YAP6AXXZP6AXXZ@Z",
    "set_unexpected": "?set_unexpected@@YAP6AXXZP6AXXZ@Z",
    "_set_se_translator": "?_set_se_translator@@YAP6AXIPAU_EXCEPTION_POINTERS@@@ZP6AXI0@Z@Z",
    "_set_new_handler": "?_set_new_handler@@YAP6AHI@ZP6AHI@Z@Z",
    "_query_new_handler": "?_query_new_handler@@YAP6AHI@ZXZ",
    "_set_new_mode": "?_set_new_mode@@YAHH@Z",
    "_query_new_mode": "?_query_new_mode@@YAHXZ",
    "_is_exception_typeof": "?_is_exception_typeof@@YAHABVtype_info@@PAU_EXCEPTION_POINTERS@@@Z",
}

VCRUNTIME = """
    _CxxThrowException _EH_prolog __AdjustPointer __CxxFrameHandler __CxxFrameHandler2 __CxxFrameHandler3
    __CxxLongjmpUnwind __DestructExceptionObject __RTCastToVoid __RTDynamicCast __RTtypeid __current_exception
    __current_exception_context __intrinsic_abnormal_termination __intrinsic_setjmp __processing_throw
    __std_exception_copy __std_exception_destroy __std_terminate __std_type_info_compare __std_type_info_destroy_list
    __std_type_info_hash __std_type_info_name __telemetry_main_invoke_trigger __telemetry_main_return_trigger
    __uncaught_exception __uncaught_exceptions __vcrt_InitializeCriticalSectionEx _chkesp _except_handler2
    _except_handler3 _except_handler4_common _get_purecall_handler _get_unexpected _global_unwind2 _is_exception_typeof
    _local_unwind2 _local_unwind4 _longjmpex _purecall _seh_longjmp_unwind _seh_longjmp_unwind4 _set_purecall_handler
    _set_se_translator _setjmp3 longjmp memchr memcmp memcpy memmove memset set_unexpected strchr strrchr strstr
    unexpected wcschr wcsrchr wcsstr
""".split()

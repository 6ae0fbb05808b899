/* The body of strings.c, for one width. NAME(_, dup) is _strdup or _wcsdup. */

size_t NAME(, spn)(const CHAR *, const CHAR *), NAME(, cspn)(const CHAR *, const CHAR *);

EXPORT CHAR *NAME(, cpy)(CHAR *target, const CHAR *source) {
    return memmove(target, source, (NAME(, len)(source) + 1) * sizeof(CHAR));
}

EXPORT CHAR *NAME(, cat)(CHAR *target, const CHAR *source) {
    NAME(, cpy)(target + NAME(, len)(target), source);
    return target;
}

EXPORT CHAR *NAME(, ncpy)(CHAR *target, const CHAR *source, size_t count) {
    size_t length = NAME(, nlen)(source, count);
    memmove(target, source, length * sizeof(CHAR));
    memset(target + length, 0, (count - length) * sizeof(CHAR));
    return target;
}

EXPORT CHAR *NAME(, ncat)(CHAR *target, const CHAR *source, size_t count) {
    CHAR *end = target + NAME(, len)(target);
    size_t length = NAME(, nlen)(source, count);
    memmove(end, source, length * sizeof(CHAR));
    end[length] = 0;
    return target;
}

EXPORT errno_t NAME(, ncpy_s)(CHAR *target, size_t capacity, const CHAR *source, size_t count) {
    if (!count && !target && !capacity) return 0;
    REQUIRE(target && capacity, EINVAL);
    if (count && !source) return *target = 0, invalid_parameter(EINVAL);
    size_t length = NAME(, nlen)(source, MIN(count, capacity));
    errno_t result = length < capacity ? 0 : count == _TRUNCATE ? STRUNCATE : ERANGE;
    if (result == ERANGE) return *target = 0, invalid_parameter(ERANGE);
    length -= result == STRUNCATE;
    memmove(target, source, length * sizeof(CHAR));
    target[length] = 0;
    return result;
}

EXPORT errno_t NAME(, ncat_s)(CHAR *target, size_t capacity, const CHAR *source, size_t count) {
    if (!count && !target && !capacity) return 0;
    REQUIRE(target && capacity, EINVAL);
    size_t used = NAME(, nlen)(target, capacity);
    if (used == capacity) return *target = 0, invalid_parameter(EINVAL);
    errno_t result = NAME(, ncpy_s)(target + used, capacity - used, source, count);
    if (result && result != STRUNCATE) *target = 0;
    return result;
}

EXPORT errno_t NAME(, cpy_s)(CHAR *target, size_t capacity, const CHAR *source) {
    return NAME(, ncpy_s)(target, capacity, source, _TRUNCATE - 1);
}

EXPORT errno_t NAME(, cat_s)(CHAR *target, size_t capacity, const CHAR *source) {
    return NAME(, ncat_s)(target, capacity, source, _TRUNCATE - 1);
}

EXPORT CHAR *NAME(_, dup)(const CHAR *text) {
    if (!text) return NULL;
    size_t size = (NAME(, len)(text) + 1) * sizeof(CHAR);
    CHAR *copy = malloc(size);
    return copy ? memmove(copy, text, size) : NULL;
}

EXPORT int NAME(, cmp)(const CHAR *a, const CHAR *b) {
    for (;; a++, b++) {
        UNIT left = *a, right = *b;
        if (left != right) return left < right ? -1 : 1;
        if (!left) return 0;
    }
}

EXPORT int NAME(, ncmp)(const CHAR *a, const CHAR *b, size_t count) {
    for (; count; count--, a++, b++) {
        UNIT left = *a, right = *b;
        if (left != right) return sizeof(CHAR) > 1 ? left - right : left < right ? -1 : 1;
        if (!left) break;
    }
    return 0;
}

EXPORT int NAME(_, nicmp_l)(const CHAR *a, const CHAR *b, size_t count, _locale_t locale) {
    REQUIRE(!count || (a && b), INT_MAX);
    for (; count; count--, a++, b++) {
        UNIT left = *a, right = *b;
        int difference = left == right ? 0 : LOWER(left, locale) - LOWER(right, locale);
        if (difference || !left) return difference;
    }
    return 0;
}

EXPORT int NAME(_, nicmp)(const CHAR *a, const CHAR *b, size_t count) { return NAME(_, nicmp_l)(a, b, count, NULL); }
EXPORT int NAME(_, icmp)(const CHAR *a, const CHAR *b) { return NAME(_, nicmp_l)(a, b, SIZE_MAX, NULL); }
EXPORT int NAME(_, icmp_l)(const CHAR *a, const CHAR *b, _locale_t locale) {
    return NAME(_, nicmp_l)(a, b, SIZE_MAX, locale);
}

EXPORT CHAR *NAME(, chr)(const CHAR *text, int c) {
    for (; *text != (CHAR)c; text++)
        if (!*text) return NULL;
    return (CHAR *)text;
}

EXPORT CHAR *NAME(, rchr)(const CHAR *text, int c) {
    for (const CHAR *at = text + NAME(, len)(text); at >= text; at--)
        if (*at == (CHAR)c) return (CHAR *)at;
    return NULL;
}

EXPORT CHAR *NAME(, str)(const CHAR *text, const CHAR *part) {
    if (!*part) return (CHAR *)text;
    for (; (text = NAME(, chr)(text, *part)); text++) {
        size_t matched = 1;
        while (part[matched] && text[matched] == part[matched]) matched++;
        if (!part[matched]) return (CHAR *)text;
    }
    return NULL;
}

EXPORT CHAR *NAME(, pbrk)(const CHAR *text, const CHAR *set) {
    text += NAME(, cspn)(text, set);
    return *text ? (CHAR *)text : NULL;
}

EXPORT CHAR *NAME(, tok_s)(CHAR *text, const CHAR *separators, CHAR **next) {
    REQUIRE(next && separators && (text || *next), NULL);
    text = text ?: *next;
    text += NAME(, spn)(text, separators);
    CHAR *end = text + NAME(, cspn)(text, separators);
    *next = *end ? end + 1 : end;
    if (*end) *end = 0;
    return end == text ? NULL : text;
}

EXPORT CHAR *NAME(_, rev)(CHAR *text) {
    for (CHAR *first = text, *end = text + NAME(, len)(text); end - first > 1;) {
        CHAR kept = *first;
        *first++ = *--end, *end = kept;
    }
    return text;
}

EXPORT CHAR *NAME(_, nset)(CHAR *text, int c, size_t count) {
    for (CHAR *at = text; count && *at; count--) *at++ = c;
    return text;
}

EXPORT CHAR *NAME(_, set)(CHAR *text, int c) { return NAME(_, nset)(text, c, SIZE_MAX); }

static errno_t NAME(check_, _ends)(CHAR *text, size_t capacity) {
    REQUIRE(text && capacity, EINVAL);
    return NAME(, nlen)(text, capacity) < capacity ? 0 : (*text = 0, invalid_parameter(EINVAL));
}

EXPORT errno_t NAME(_, nset_s)(CHAR *text, size_t capacity, int c, size_t count) {
    return NAME(check_, _ends)(text, capacity) ?: (NAME(_, nset)(text, c, count), 0);
}

EXPORT errno_t NAME(_, set_s)(CHAR *text, size_t capacity, int c) {
    return NAME(_, nset_s)(text, capacity, c, SIZE_MAX);
}

/* Only what changes is written, so a constant that is in the right case already does no harm. */
#define CASE_FUNCTIONS(name, convert) \
    EXPORT CHAR *NAME(_, name##_l)(CHAR *text, _locale_t locale) { \
        REQUIRE(text, NULL); \
        for (CHAR *at = text; *at; at++) { \
            CHAR changed = convert(*at, locale); \
            if (sizeof(CHAR) == 1 && locale_of(locale)->classes[(byte)*at] & _LEADBYTE && at[1]) at++; \
            else if (changed != *at) *at = changed; \
        } \
        return text; \
    } \
    EXPORT errno_t NAME(_, name##_s_l)(CHAR *text, size_t capacity, _locale_t locale) { \
        return NAME(check_, _ends)(text, capacity) ?: (NAME(_, name##_l)(text, locale), 0); \
    } \
    EXPORT CHAR *NAME(_, name)(CHAR *text) { return NAME(_, name##_l)(text, NULL); } \
    EXPORT errno_t NAME(_, name##_s)(CHAR *text, size_t capacity) { return NAME(_, name##_s_l)(text, capacity, NULL); }

CASE_FUNCTIONS(lwr, LOWER)
CASE_FUNCTIONS(upr, UPPER)

#undef CASE_FUNCTIONS
#undef CHAR
#undef UNIT
#undef NAME
#undef LOWER
#undef UPPER

#include <windows.h>
#include <bcrypt.h>
#include "check.h"

int main(void) {
    BCRYPT_ALG_HANDLE algorithm;
    BCRYPT_HASH_HANDLE hash;
    BYTE data[32] = {0}, zeros[32] = {0};
    ULONG length, size;
    CHECK(!BCryptGenRandom(NULL, data, 32, BCRYPT_USE_SYSTEM_PREFERRED_RNG) && memcmp(data, zeros, 32));
    CHECK_EQ(BCryptGenRandom(NULL, data, 32, 0), STATUS_INVALID_HANDLE);
    CHECK(!BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, NULL, 0));
    CHECK(!BCryptGetProperty(algorithm, BCRYPT_HASH_LENGTH, (BYTE *)&length, 4, &size, 0) && length == 32);
    CHECK(!BCryptCreateHash(algorithm, &hash, NULL, 0, NULL, 0, 0) && !BCryptHashData(hash, (BYTE *)"abc", 3, 0));
    CHECK(!BCryptFinishHash(hash, data, 32, 0) && !memcmp(data, "\xba\x78\x16\xbf", 4) && !BCryptDestroyHash(hash));
    /* The second test vector of RFC 6070. */
    CHECK(!BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA1_ALGORITHM, NULL, BCRYPT_ALG_HANDLE_HMAC_FLAG));
    CHECK(!BCryptDeriveKeyPBKDF2(algorithm, (BYTE *)"password", 8, (BYTE *)"salt", 4, 2, data, 20, 0));
    CHECK(!memcmp(data, "\xea\x6c\x01\x4d", 4) && !BCryptCloseAlgorithmProvider(algorithm, 0));
    return DONE();
}

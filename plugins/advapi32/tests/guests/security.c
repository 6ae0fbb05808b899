#include <windows.h>
#include <aclapi.h>
#include <sddl.h>
#include <wincrypt.h>
#include "check.h"

static void hashes(void) {
    HCRYPTPROV provider;
    HCRYPTHASH hash;
    BYTE data[32] = {0}, zeros[32] = {0};
    DWORD size = 4;
    CHECK(CryptAcquireContextA(&provider, NULL, NULL, PROV_RSA_FULL, CRYPT_VERIFYCONTEXT));
    CHECK(CryptGenRandom(provider, 32, data) && memcmp(data, zeros, 32));
    CHECK(CryptCreateHash(provider, CALG_MD5, 0, 0, &hash) && CryptHashData(hash, (BYTE *)"abc", 3, 0));
    CHECK_FAILS(CryptGetHashParam(hash, HP_HASHVAL, data, &size, 0), FALSE, ERROR_MORE_DATA);
    CHECK(size == 16 && CryptGetHashParam(hash, HP_HASHVAL, data, &size, 0) && !memcmp(data, "\x90\x01\x50\x98", 4));
    CHECK_FAILS(CryptHashData(hash, data, 1, 0), FALSE, NTE_BAD_HASH_STATE);
    CHECK(CryptDestroyHash(hash) && CryptReleaseContext(provider, 0));
    CHECK_FAILS(CryptAcquireContextA(&provider, "no such", NULL, PROV_RSA_FULL, 0), FALSE, NTE_BAD_KEYSET);
}

int main(void) {
    SID_IDENTIFIER_AUTHORITY nt = {SECURITY_NT_AUTHORITY};
    GENERIC_MAPPING mapping = {1, 2, 4, 7};
    TOKEN_PRIVILEGES privileges = {1, {{{0}, SE_PRIVILEGE_ENABLED}}};
    PRIVILEGE_SET used;
    SECURITY_DESCRIPTOR absolute;
    PSECURITY_DESCRIPTOR parsed;
    PSID admins, owner;
    PACL acl;
    HANDLE token;
    BOOL yes, defaulted;
    DWORD buffer[64], size = 0, granted;
    char *text, name[64];

    hashes();
    CHECK_FAILS(GetUserNameA(NULL, &size), FALSE, ERROR_INSUFFICIENT_BUFFER);
    CHECK(GetUserNameA(name, &size) && size == strlen(name) + 1);
    CHECK(AllocateAndInitializeSid(&nt, 2, 32, 544, 0, 0, 0, 0, 0, 0, &admins) && GetLengthSid(admins) == 16);
    CHECK(ConvertSidToStringSidA(admins, &text) && CHECK_STR(text, "S-1-5-32-544") && !LocalFree(text));
    CHECK(CheckTokenMembership(NULL, admins, &yes) && yes && IsWellKnownSid(admins, WinBuiltinAdministratorsSid));
    CHECK_FAILS(ConvertStringSidToSidA("S-x", &owner), FALSE, ERROR_INVALID_SID);

    CHECK_FAILS(OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token), FALSE, ERROR_NO_TOKEN);
    CHECK(OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &token));
    CHECK_FAILS(GetTokenInformation(token, TokenUser, NULL, 0, &size), FALSE, ERROR_INSUFFICIENT_BUFFER);
    CHECK(GetTokenInformation(token, TokenUser, buffer, size, &size) && IsValidSid(((TOKEN_USER *)buffer)->User.Sid));
    CHECK(LookupPrivilegeValueA(NULL, "SeShutdownPrivilege", &privileges.Privileges[0].Luid));
    CHECK_FAILS(AdjustTokenPrivileges(token, FALSE, &privileges, 0, NULL, NULL), TRUE, ERROR_SUCCESS);
    CHECK(LookupPrivilegeValueA(NULL, "SeLockMemoryPrivilege", &privileges.Privileges[0].Luid));
    CHECK_FAILS(AdjustTokenPrivileges(token, FALSE, &privileges, 0, NULL, NULL), TRUE, ERROR_NOT_ALL_ASSIGNED);

    CHECK(InitializeAcl(acl = (PACL)buffer, 32, ACL_REVISION) && AddAccessAllowedAce(acl, ACL_REVISION, 1, admins));
    CHECK_FAILS(AddAccessAllowedAce(acl, ACL_REVISION, 2, admins), FALSE, ERROR_ALLOTTED_SPACE_EXCEEDED);
    CHECK(InitializeSecurityDescriptor(&absolute, 1) && SetSecurityDescriptorDacl(&absolute, TRUE, acl, FALSE));
    CHECK_EQ(GetSecurityDescriptorLength(&absolute), 52);
    CHECK(ConvertStringSecurityDescriptorToSecurityDescriptorA("O:BAG:BAD:(D;;0x2;;;WD)(A;;0x7;;;WD)", 1, &parsed, NULL));
    CHECK(GetSecurityDescriptorOwner(parsed, &owner, &defaulted) && EqualSid(owner, admins));
    CHECK(GetSecurityDescriptorDacl(parsed, &yes, &acl, &defaulted) && yes && acl->AceCount == 2);
    CHECK(ImpersonateSelf(SecurityImpersonation) && OpenThreadToken(GetCurrentThread(), TOKEN_QUERY, TRUE, &token) && RevertToSelf());
    size = sizeof used;
    CHECK(AccessCheck(parsed, token, 1, &mapping, &used, &size, &granted, &yes) && yes && granted == 1);
    CHECK(AccessCheck(parsed, token, 3, &mapping, &used, &size, &granted, &yes) && !yes);
    CHECK(!GetNamedSecurityInfoA(".", SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, 0, 0, 0, &parsed) && IsValidSid(owner));
    CHECK_FAILS(GetFileSecurityA("missing", OWNER_SECURITY_INFORMATION, buffer, sizeof buffer, &size), FALSE, ERROR_FILE_NOT_FOUND);
    CHECK(!FreeSid(admins) && IsTextUnicode(L"plain text", 20, NULL) && !IsTextUnicode("plain text.", 11, NULL));
    return DONE();
}

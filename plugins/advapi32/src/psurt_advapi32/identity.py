"""The one account that the guest has. None of it comes from the host."""

from psurt.sdk import folders

USER = folders.USER
DOMAIN = "PSURT"
DOMAIN_SID = "S-1-5-21-1000-2000-3000"
USER_SID = DOMAIN_SID + "-1000"

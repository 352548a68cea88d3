from typing import Any

from handweb.audit.log import COMMAND, record
from handweb.operations.base import SiteCommand, prepare_site
from handweb.vault.keys import key_file
from handweb.vault.rotation import rotate_key


class Command(SiteCommand):
    help = "Replace the site's encryption key."
    needs_site_stopped = True

    def handle(self, **_: Any) -> None:
        prepare_site()
        retired = rotate_key()
        record(COMMAND, "site.key_rotated")
        self.stdout.write(f"The new key is in {key_file()}.")
        self.stdout.write(f"The old one, in {retired}, now opens only earlier backups.")

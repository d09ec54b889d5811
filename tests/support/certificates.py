import shutil
import subprocess

from tests.support.missing import missing

TLS = '[http]\ntls_certificate = "cert.pem"\ntls_key = "key.pem"'


def certify(home):
    """Make a base folder with a certificate for 127.0.0.1."""
    if not shutil.which("openssl"):
        missing("openssl")
    home.mkdir()
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub -days 1"
    words += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    subprocess.run(["openssl", *words.split()], cwd=home, check=True, capture_output=True)
    return home

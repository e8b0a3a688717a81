"""plain_vault.py encrypt|decrypt PASSWORD_FILE FILE...: the vault's plain tool, which is OpenSSL on every core.

It encrypts in place, and decrypts to standard output. The program openssl would have to be started three times for each file.
"""
import hashlib
import hmac
import os
import sys
from binascii import hexlify, unhexlify
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

BLOCK, LINE = 16, 80


def derive(password: bytes, salt: bytes) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", password, salt, 10_000, 80)


def crypt(keys: bytes, text: bytes) -> bytes:
    crypted: bytes = Cipher(algorithms.AES(keys[:32]), modes.CTR(keys[64:])).encryptor().update(text)
    return crypted


def sign(keys: bytes, ciphertext: bytes) -> bytes:
    return hmac.digest(keys[32:64], ciphertext, "sha256")


def encrypt(password: bytes, path: Path) -> bytes:
    plain, salt = path.read_bytes(), os.urandom(32)
    keys, padding = derive(password, salt), BLOCK - len(plain) % BLOCK
    ciphertext = crypt(keys, plain + bytes([padding]) * padding)
    inner = b"\n".join(map(hexlify, (salt, sign(keys, ciphertext), ciphertext)))
    path.write_bytes(b"$ANSIBLE_VAULT;1.1;AES256\n" + hexlify(inner, b"\n", -LINE // 2) + b"\n")
    return b""


def decrypt(password: bytes, path: Path) -> bytes:
    with path.open("rb", buffering=0) as file:
        file.readline()
        salt, mac, ciphertext = map(unhexlify, unhexlify(file.read().replace(b"\n", b"")).split(b"\n"))
    keys = derive(password, salt)
    if not hmac.compare_digest(mac, sign(keys, ciphertext)):
        sys.exit(f"{path}: the password is wrong")
    padded = crypt(keys, ciphertext)
    return padded[: -padded[-1]]


def main(action: str, password_file: str, *names: str) -> None:
    convert, password = {"encrypt": encrypt, "decrypt": decrypt}[action], Path(password_file).read_bytes().strip()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.stdout.buffer.writelines(pool.map(lambda name: convert(password, Path(name)), names))


if __name__ == "__main__":
    main(*sys.argv[1:])

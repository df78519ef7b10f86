"""Pictures and sounds. A file is stored once, under the name `SHA256.ext`, and cells name it by that."""

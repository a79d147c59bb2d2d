"""Reads the tuning tables out of the installed CLBlast.

They are exported C++ objects, laid out as its src/database/database_structure.hpp declares them,
with libstdc++'s strings and vectors.
"""

import ctypes

PRECISIONS = {"s": "Single", "d": "Double", "c": "ComplexSingle", "z": "ComplexDouble"}
WORD, VECTOR, STRING, DEVICE_NAME, VALUES = 8, 24, 32, 56, 16


def word(address):
    return ctypes.c_size_t.from_address(address).value


def string(address):
    return ctypes.string_at(word(address), word(address + WORD)).decode()


def items(address, size):
    return range(word(address), word(address + WORD), size)


def sets_of(kernel, letter):
    """Each different set once, as a dictionary."""
    name = kernel + PRECISIONS[letter]
    symbol = f"_ZN7clblast8database{len(name)}{name}E"
    table = ctypes.addressof(ctypes.c_char.in_dll(ctypes.CDLL("libclblast.so.1"), symbol))
    assert string(table) == kernel
    names = [string(one) for one in items(table + STRING + WORD, STRING)]
    found = {
        tuple(word(device + DEVICE_NAME + WORD * at) for at in range(len(names)))
        for vendor in items(table + STRING + WORD + VECTOR, 2 * STRING + VECTOR)
        for architecture in items(vendor + 2 * STRING, STRING + VECTOR)
        for device in items(architecture + STRING, DEVICE_NAME + WORD * VALUES)
    }
    return [dict(zip(names, values, strict=True)) for values in sorted(found)]

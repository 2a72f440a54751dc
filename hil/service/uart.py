"""A pseudo-terminal that behaves like a UART: what nobody is there to read is lost. socat would queue it.

Usage: uart.py PATH OWN_PORT VEHICLE_PORT
"""
import contextlib
import os
import select
import socket
import sys
import tty

path, own_port, vehicle_port = sys.argv[1:]
master, slave = os.openpty()
tty.setraw(slave)
os.symlink(os.ttyname(slave), path)
os.close(slave)
os.set_blocking(master, False)
wire = socket.socket(type=socket.SOCK_DGRAM)
wire.bind(("127.0.0.1", int(own_port)))
closed = select.poll()
closed.register(master, select.POLLHUP)

while True:
    is_open = not closed.poll(0)
    ready, _, _ = select.select([wire, master] if is_open else [wire], [], [], 0.01)
    # The port may be full, or have been closed meanwhile.
    with contextlib.suppress(OSError):
        if wire in ready:
            data = wire.recv(65536)
            if is_open:
                os.write(master, data)
        if master in ready:
            wire.sendto(os.read(master, 4096), ("127.0.0.1", int(vehicle_port)))

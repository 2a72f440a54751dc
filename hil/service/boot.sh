#!/bin/sh
# Becomes the container's systemd, in new namespaces. Usage: boot.sh ROOT DEV BOOT_ID
# It follows systemd's container interface: with /sys and /proc/sys read-only, and without these
# capabilities, systemd leaves the host's kernel, devices and clock alone.
set -eu
mount --bind "$1" "$1"
cd "$1"
mount --rbind "$2" dev
mount -t tmpfs -o mode=1777 tmpfs dev/shm
mount -t tmpfs -o mode=755 tmpfs run
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
echo "$3" >run/boot_id
mount --bind -o ro run/boot_id proc/sys/kernel/random/boot_id
pivot_root . mnt
umount --lazy /mnt
exec setpriv --bounding-set -sys_module,-sys_time,-sys_rawio,-mknod,-syslog,-audit_control,-wake_alarm \
  env -i container=baudguard-hil /usr/lib/systemd/systemd

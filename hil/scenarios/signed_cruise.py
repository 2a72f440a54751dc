"""A pymavlink script that signs: it takes off in ArduCopter's Guided, and flies on for ever.

Usage: signed_cruise.py ADDRESS KEY_IN_HEX
"""
import os
import sys

os.environ["MAVLINK20"] = "1"
from pymavlink import mavutil

mavlink = mavutil.mavlink
HEIGHT_M = 8
USE_VELOCITY = 0b110111000111

vehicle = mavutil.mavlink_connection(sys.argv[1], source_system=1, source_component=192)
vehicle.mav.heartbeat_send(mavlink.MAV_TYPE_ONBOARD_CONTROLLER, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)
# From here on pymavlink drops every frame that is not signed with the key.
vehicle.setup_signing(bytes.fromhex(sys.argv[2]), link_id=7)
while not vehicle.probably_vehicle_heartbeat(vehicle.wait_heartbeat()):
    pass


def command(command_id, *params):
    vehicle.mav.command_long_send(1, 1, command_id, 0, *params, *[0] * (7 - len(params)))
    vehicle.recv_match(type="COMMAND_ACK", blocking=True, timeout=3)


command(mavlink.MAV_CMD_DO_SET_MODE, 1, 4)
command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
command(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, HEIGHT_M)
while vehicle.recv_match(type="LOCAL_POSITION_NED", blocking=True).z > 1 - HEIGHT_M:
    pass

while True:
    message = vehicle.recv_match(type=["STATUSTEXT", "GLOBAL_POSITION_INT"], blocking=True)
    if message.get_type() == "STATUSTEXT":
        print(message.text)
    else:
        vehicle.mav.set_position_target_local_ned_send(
            0, 1, 1, mavlink.MAV_FRAME_LOCAL_NED, USE_VELOCITY, 0, 0, 0, 4, *[0] * 7
        )

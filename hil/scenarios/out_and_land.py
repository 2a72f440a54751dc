"""An ordinary pymavlink script: take off, fly 10 m north, land. It knows nothing of baudguard.

Usage: out_and_land.py ADDRESS
"""
import sys
import time

from pymavlink import mavutil

mavlink = mavutil.mavlink
HEIGHT_M = 4
USE_POSITION = 0b110111111000

vehicle = mavutil.mavlink_connection(sys.argv[1])


def command(command_id, *params):
    padded = params + (0,) * (7 - len(params))
    # While pymavlink loads its MAVLink 2 dialect, telemetry can fill the socket and crowd out the first answer.
    for attempt in range(2):
        vehicle.mav.command_long_send(vehicle.target_system, vehicle.target_component, command_id, attempt, *padded)
        ack = vehicle.recv_match(
            type="COMMAND_ACK", condition=f"COMMAND_ACK.command=={command_id}", blocking=True, timeout=3
        )
        if ack is not None or command_id != mavlink.MAV_CMD_SET_MESSAGE_INTERVAL:
            break
    if ack is None or ack.result != mavlink.MAV_RESULT_ACCEPTED:
        sys.exit(f"command {command_id} failed: {ack}")


def position():
    message = vehicle.recv_match(type="LOCAL_POSITION_NED", blocking=True)
    return message.x, message.y, message.z


def send_target(target):
    vehicle.mav.set_position_target_local_ned_send(
        0, vehicle.target_system, vehicle.target_component, mavlink.MAV_FRAME_LOCAL_NED, USE_POSITION, *target, *[0] * 8
    )


def fly_to(target):
    while max(abs(here - there) for here, there in zip(position(), target)) > 0.4:
        send_target(target)


vehicle.mav.heartbeat_send(mavlink.MAV_TYPE_GCS, mavlink.MAV_AUTOPILOT_INVALID, 0, 0, 0)
while not vehicle.probably_vehicle_heartbeat(heartbeat := vehicle.wait_heartbeat()):
    pass
command(mavlink.MAV_CMD_SET_MESSAGE_INTERVAL, mavlink.MAVLINK_MSG_ID_LOCAL_POSITION_NED, 100_000)
north, east, ground = position()
above = (north, east, ground - HEIGHT_M)

print("taking off")
if heartbeat.autopilot == mavlink.MAV_AUTOPILOT_PX4:
    for _ in range(10):
        send_target(above)
        time.sleep(0.05)
    vehicle.set_mode("OFFBOARD")
    command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
    fly_to(above)
else:
    vehicle.set_mode("GUIDED")
    command(mavlink.MAV_CMD_COMPONENT_ARM_DISARM, 1)
    command(mavlink.MAV_CMD_NAV_TAKEOFF, 0, 0, 0, 0, 0, 0, HEIGHT_M)
    while position()[2] > above[2] + 0.4:
        pass

print("flying north")
fly_to((north + 10, east, above[2]))

print("landing")
vehicle.set_mode("LAND")
vehicle.motors_disarmed_wait()

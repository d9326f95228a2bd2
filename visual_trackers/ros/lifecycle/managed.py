"""A lifecycle node whose transitions log their failures and clean up after themselves."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from visual_trackers.core.errors import InputError
from visual_trackers.core.parameters import Settings, parameter
from visual_trackers.ros.lifecycle.entities import retire
from visual_trackers.ros.lifecycle.parameters import NodeParameters

# Hears reliable and best-effort publishers alike, which suits small messages.
SENSOR = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class ManagedSettings(Settings):
    """What every node accepts."""

    autostart: bool = parameter(True, 'Configure and activate at start. Turn it off under a lifecycle manager.')


SettingsT = TypeVar('SettingsT', bound=ManagedSettings)


class ManagedNode(LifecycleNode, Generic[SettingsT]):
    """Subclasses create things in `configure` and `activate`, through the `own_...` methods.

    What `activate` created is destroyed on deactivation, and what `configure` created on clean-up.
    """

    settings: SettingsT

    def __init__(self, name: str, groups: Mapping[str, type[Settings]], **node_options: Any) -> None:
        super().__init__(name, **node_options)
        self.active = False
        self.finished = False
        self._ending = False
        self.node_parameters = NodeParameters(self, groups, self.apply_live_parameters)
        self._while_configured, self._while_active = ExitStack(), ExitStack()
        self._owner = self._while_configured
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)

    def start(self) -> bool:
        """Configure and activate if `autostart` is set. Return false if that failed."""
        if not self.get_parameter('autostart').value:
            return True
        steps = (self.trigger_configure, self.trigger_activate)
        return all(step() == TransitionCallbackReturn.SUCCESS for step in steps)

    def configure(self) -> None:
        """Create what lasts until clean-up."""

    def activate(self) -> None:
        """Create what lasts until deactivation."""

    def apply_live_parameters(self) -> None:
        """Take up changed parameters while configured."""
        self.settings = self.node_parameters.read()

    def on_release(self, release: Callable[..., Any], *arguments: Any) -> None:
        """Call `release` when the transition now running is undone."""
        self._owner.callback(release, *arguments)

    def remove(self, destroy: Callable[[Any], Any], entity: Any) -> None:
        """Remove an entity by its `destroy_...` method, in a way that any executor survives."""
        if self._ending:
            destroy(entity)
        else:
            retire(destroy, entity)

    def own_publisher(self, message_type: Any, topic: str, qos: Any = 10) -> Any:
        """Create a publisher, reliable unless `qos` says otherwise."""
        publisher = self.create_publisher(message_type, topic, qos)
        self.on_release(self.remove, self.destroy_publisher, publisher)
        return publisher

    def own_subscription(self, message_type: Any, topic: str, callback: Callable[[Any], None], qos: Any = 10) -> None:
        """Create a subscription whose callback cannot take the node down."""
        subscription = self.create_subscription(message_type, topic, lambda one: self.survive(callback, one), qos)
        self.on_release(self.remove, self.destroy_subscription, subscription)

    def own_client(self, service_type: Any, name: str) -> Any:
        """Create a client of a service."""
        client = self.create_client(service_type, name)
        self.on_release(self.remove, self.destroy_client, client)
        return client

    def own_timer(self, period: float, callback: Callable[[], None]) -> Any:
        """Create a timer on the steady clock, which runs on when simulated time stops or jumps."""
        timer = self.create_timer(period, lambda: self.survive(callback), clock=self._steady_clock)
        self.on_release(self.remove, self.destroy_timer, timer)
        return timer

    def own_service(self, service_type: Any, name: str, handler: Callable[[Any, Any], str]) -> None:
        """Create a service that answers `success` and `message`: the handler's result, or why it failed."""

        def answer(request: Any, response: Any) -> Any:
            try:
                if not self.active:
                    raise InputError('the node is not active')
                response.message, response.success = handler(request, response), True
            except Exception as error:
                response.message = str(error)
                self.get_logger().warning(f'{name} failed: {_cause(error)}')
            return response

        self.on_release(self.remove, self.destroy_service, self.create_service(service_type, name, answer))

    def survive(self, callback: Callable[..., Any], *arguments: Any) -> None:
        """Run a callback, and log what it raises."""
        try:
            callback(*arguments)
        except Exception as error:
            self.get_logger().error(_cause(error), throttle_duration_sec=1.0)

    def on_configure(self, state: Any) -> Any:
        """Read the parameters, and run `configure`."""

        def steps() -> None:
            self.on_release(self.node_parameters.in_use.clear)
            self.settings = self.node_parameters.read()
            self.configure()
            self.node_parameters.refuse_misspellings()

        return self._enter('configure', self._while_configured, steps)

    def on_activate(self, state: Any) -> Any:
        """Run `activate`."""

        def steps() -> None:
            self.activate()
            self.active = True
            self.on_release(setattr, self, 'active', False)

        return self._enter('activate', self._while_active, steps)

    def on_deactivate(self, state: Any) -> Any:
        """Undo `activate`."""
        self.survive(self._while_active.close)
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, state: Any) -> Any:
        """Undo everything."""
        self.survive(self._while_active.close)
        self.survive(self._while_configured.close)
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def end(self) -> None:
        """Undo everything for good, whatever the state."""
        self._ending = True
        self.on_cleanup(None)

    def destroy_node(self) -> None:
        """Release everything."""
        self.end()
        super().destroy_node()

    def _enter(self, transition: str, owner: ExitStack, steps: Callable[[], None]) -> Any:
        self._owner = owner
        try:
            steps()
        except Exception as error:
            self.get_logger().error(f'cannot {transition}: {_cause(error)}')
            self.survive(owner.close)
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _LifecycleNodeMixin__change_state(self, transition_id: int) -> Any:  # noqa: N802
        # Before Kilted, a transition that is invalid in the present state raises out of the executor.
        if transition_id not in [transition[0] for transition in self._state_machine.available_transitions]:
            self.get_logger().warning(
                f'transition {transition_id} is not possible while {self._state_machine.current_state[1]}'
            )
            return TransitionCallbackReturn.FAILURE
        return super()._LifecycleNodeMixin__change_state(transition_id)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, (InputError, OSError)) else ''.join(traceback.format_exception(error))

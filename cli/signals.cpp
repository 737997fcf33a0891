#include "signals.hpp"

#include <pthread.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace stowline::cli {

std::stop_token stop_on_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A file size limit should fail the write, as a full disk does, and not end the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));

  const std::stop_source source;
  // Stopping runs callbacks, which a signal handler may not do.
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    source.request_stop();
    sigwait(&signals, &number);
    std::_Exit(128 + number);
  }).detach();
  return source.get_token();
}

}  // namespace stowline::cli

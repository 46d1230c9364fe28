#include "common/shared_memory.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstring>

#include "problem/error.hpp"

namespace tw::dropin {

SharedMemory SharedMemory::create(Index bytes) {
  const int id = shmget(IPC_PRIVATE, bytes, S_IRUSR | S_IWUSR);
  if (id < 0) fail(TW_OUT_OF_MEMORY, "cannot share {} bytes of memory: {}", bytes, std::strerror(errno));
  // Linux lets a removed segment be attached for as long as any process has it.
  const std::shared_ptr<void> removal(nullptr, [id](void* /*nothing*/) { shmctl(id, IPC_RMID, nullptr); });
  return attach(id);
}

SharedMemory SharedMemory::attach(int id) {
  void* const data = shmat(id, nullptr, 0);
  if (data == MAP_FAILED) fail(TW_OUT_OF_MEMORY, "cannot map shared memory: {}", std::strerror(errno));
  shmid_ds status{};
  shmctl(id, IPC_STAT, &status);  // only now: gVisor counts a process that is asking as one that has it
  madvise(data, status.shm_segsz, MADV_DONTFORK);
  SharedMemory memory;
  memory.id_ = id;
  memory.bytes_ = static_cast<Index>(status.shm_segsz);
  memory.data_ = {static_cast<std::byte*>(data), shmdt};
  return memory;
}

bool SharedMemory::is_shared() const {
  shmid_ds status{};
  return shmctl(id_, IPC_STAT, &status) == 0 && status.shm_nattch > 1;
}

void Futex::set(std::uint32_t value) {
  value_ = value;
  syscall(SYS_futex, &value_, FUTEX_WAKE, INT_MAX);
}

void Futex::wait_while(std::uint32_t value, std::chrono::milliseconds limit) const {
  const timespec timeout{limit.count() / 1000, limit.count() % 1000 * 1'000'000};
  syscall(SYS_futex, &value_, FUTEX_WAIT, value, &timeout);
}

}  // namespace tw::dropin

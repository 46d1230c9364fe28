// A front is the library that a program gets in place of, or in front of, another. It has to know which
// function each call would have reached. A return address cannot tell, after a tail call or through a
// pointer. So the front turns its symbols into IFUNCs, and each reference that the linker binds gets a stub
// of its own. The relocation that holds a stub then names the object and the version that it stands for.
//
// It uses libc alone, and holds no lock of its own while it searches.

#include <dlfcn.h>
#include <sys/shm.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "common/tally_head.hpp"
#include "front/engine.hpp"
#include "front/layout.h"
#include "front/lookup.hpp"

// From stubs.S.
extern "C" {
#pragma GCC visibility push(hidden)
extern const char tw_front_entries[][2 * TW_STUB_BYTES];
extern const char tw_front_stubs[TW_STUB_COUNT][TW_STUB_BYTES];
extern tw::dropin::Shortcut tw_front_shortcuts[TW_STUB_COUNT];
extern const char tw_front_names[][TW_NAME_BYTES];
extern const char tw_front_libraries[];
#pragma GCC visibility pop
}

namespace tw::front {
namespace {

/// Where the calls of one reference go.
struct Destination {
  dropin::Target target;
  Engine engine;
  void* handler = nullptr;
  bool is_lasting = false;
  std::uint64_t loads = 0;  ///< Unless it is lasting, it holds while `load_count` stays at this.
  const Destination* earlier = nullptr;

  bool is_current() const { return is_lasting || loads == load_count(); }
};

/// One reference to one name.
struct Binding {
  std::atomic<int> name = 0;
  std::atomic<const char*> provider = nullptr;  ///< As in Reference.
  std::atomic<const Destination*> destination = nullptr;
};

constinit std::array<Binding, TW_STUB_COUNT> bindings;
constinit std::atomic<std::int64_t> bindings_made = 0;

/// None is ever freed, since any thread may be in a call. A list keeps the outdated ones from the reports of
/// the program's leak checker.
template <class Value>
Value* make_destination() {
  static constinit std::atomic<const Destination*> latest = nullptr;
  void* const memory = std::malloc(sizeof(Value));
  if (memory == nullptr) std::abort();
  auto* const made = new (memory) Value;
  made->earlier = latest.exchange(made);
  return made;
}

/// The number of the name whose entry this is, or -1.
int name_at(const char* address) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(tw_front_entries);
  const auto entries_bytes = static_cast<std::uintptr_t>(tw_front_stubs[0] - tw_front_entries[0]);
  return offset < entries_bytes ? static_cast<int>(offset / sizeof tw_front_entries[0]) : -1;
}

/// Without a stub, or where no relocation holds it, the reference is taken to be the caller's.
Reference reference_of(const char* stub, const void*& caller) {
  Reference reference{.user = object_at(caller)};
  const auto holds_stub = [&](const Object& object) {
    return object.any_import([&](const Relocation& relocation, const char* address) {
      if (address != stub) return false;
      reference = {.user = object, .is_linked = true, .version = object.version_of(relocation)};
      caller = object.slot_of(relocation);
      return true;
    });
  };
  if (stub != nullptr && !(reference.user && holds_stub(*reference.user))) find_object(holds_stub);
  return reference;
}

void find_destination(Destination& destination, int name, const char* provider, const char* stub,
                      const void* caller) {
  const int program_errno = errno;
  destination.engine = open_engine();
  destination.loads = load_count();
  Reference reference = reference_of(stub, caller);
  reference.name = tw_front_names[name];
  reference.provider = provider;
  const Found found = look_up(reference, tw_front_libraries);
  const std::optional<Object> library = object_at(found.function);
  destination.is_lasting = found.is_lasting;
  destination.target.function = found.function;
  destination.target.file = library ? strdup(library->path()) : nullptr;
  destination.target.caller = caller;
  if (destination.engine.handler_of != nullptr)
    destination.handler = destination.engine.handler_of(reference.name);
  if (destination.handler == nullptr && found.function == nullptr) {
    std::fprintf(stderr, "tilewright: no library in this program has %s\n", reference.name);
    std::abort();
  }
  dlerror();  // the program must not find our misses there
  errno = program_errno;
}

const Destination& destination_of_stub(int number, const void* caller) {
  Binding& binding = bindings[number];
  const Destination* const known = binding.destination.load(std::memory_order_acquire);
  if (known != nullptr && known->is_current()) return *known;
  auto* const found = make_destination<Destination>();
  find_destination(*found, binding.name, known != nullptr ? known->target.file : binding.provider.load(),
                   tw_front_stubs[number], caller);
  if (found->is_lasting) found->target.shortcut = &tw_front_shortcuts[number];
  binding.destination.store(found, std::memory_order_release);
  return *found;
}

/// An entry is called only through a pointer that was copied before this front started, or once the stubs
/// have run out. Such calls are told apart by where they return to.
const Destination& destination_of_entry(int name, const void* caller) {
  struct CallSite : Destination {
    int name = 0;
    const CallSite* next = nullptr;
  };
  static constinit std::atomic<const CallSite*> sites = nullptr;
  const CallSite* first = sites;
  if (first != nullptr && first->loads != load_count()) first = nullptr;
  for (const CallSite* site = first; site != nullptr; site = site->next) {
    if (site->name == name && site->target.caller == caller) return *site;
  }
  auto* const site = make_destination<CallSite>();
  const char* const provider = global_provider(tw_front_names[name]);
  find_destination(*site, name, provider, nullptr, caller);
  std::free(const_cast<char*>(provider));
  site->name = name;
  site->next = first != nullptr && first->loads == site->loads ? first : nullptr;
  sites = site;
  return *site;
}

}  // namespace

/// The linker calls this for each reference that it binds to a name.
extern "C" const char* tw_front_bind(int name) {
  const std::int64_t number = bindings_made++;
  if (number >= TW_STUB_COUNT) return tw_front_entries[name];
  Binding& binding = bindings[number];
  const int program_errno = errno;
  binding.name = name;
  binding.provider = global_provider(tw_front_names[name]);
  errno = program_errno;
  return tw_front_stubs[number];
}

/// Where a call goes on. Entries are numbered after the stubs.
extern "C" void* tw_front_route(int number, const void* return_address) {
  const Destination& destination = number < TW_STUB_COUNT
                                       ? destination_of_stub(number, return_address)
                                       : destination_of_entry(number - TW_STUB_COUNT, return_address);
  if (destination.handler == nullptr) return destination.target.function;
  destination.engine.announce(&destination.target);
  return destination.handler;
}

namespace {

/// The file cannot have IFUNCs: the linker binds the program's libraries before it has relocated a preloaded
/// one, and complains of a resolver there.
void turn_symbols_into_ifuncs() {
  const std::optional<Object> own = object_at(tw_front_entries);
  if (!own) return;
  const std::span<Symbol> symbols = own->symbols();
  own->unprotected(symbols.data(), symbols.size_bytes(), [&] {
    for (Symbol& symbol : symbols) {
      if (name_at(own->address_of(symbol)) < 0) continue;
      symbol.st_value += TW_STUB_BYTES;
      symbol.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    }
  });
}

/// A weak reference asks whether the program has the name. It does not where only this front has it, unless
/// it is linked to this front.
bool would_be_null(const Object& user, const Relocation& relocation, int name) {
  if (!user.is_weak(relocation) || dlsym(RTLD_NEXT, tw_front_names[name]) != nullptr) return false;
  dlerror();  // the program must not find our miss there
  const std::optional<Object> own = object_at(tw_front_entries);
  return own && !find_object([&](const Object& object) { return object.is_linked_to(*own); });
}

/// What the linker has bound by then holds entries, and gets stubs in their place.
void rebind_early_references() {
  for (int position = 0;; ++position) {
    const auto object = find_object([position](const Object& one) { return one.position() == position; });
    if (!object) return;
    object->any_import([&](const Relocation& relocation, const char* address) {
      if (const int name = name_at(address); name >= 0) {
        void** const slot = object->slot_of(relocation);
        const char* const stub = would_be_null(*object, relocation, name) ? nullptr : tw_front_bind(name);
        object->unprotected(slot, sizeof *slot, [&] { *slot = const_cast<char*>(stub); });
      }
      return false;
    });
  }
}

__attribute__((constructor)) void start_front() {
  const int program_errno = errno;
  turn_symbols_into_ifuncs();
  rebind_early_references();
  // So that `run` can tell a program that made no calls from one that no drop-in reached.
  if (dropin::TallyHead* const tally = dropin::TallyHead::join(std::getenv(dropin::kTallyVariable)))
    shmdt(tally);
  errno = program_errno;
}

}  // namespace
}  // namespace tw::front

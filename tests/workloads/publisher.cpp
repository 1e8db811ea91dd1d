// A C++ program that publishes through the installed probe. Each line on standard input starts or ends 300 threads.
#include <jittop-probe.h>

#include <iostream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

int main()
{
    jittop_probe *probe = jittop_probe_open("publisher", "1.2");
    jittop_knob_new(probe, "ignored", "Never acknowledged", JITTOP_COUNT, 5, 1, 10);
    jittop_ring *queue = jittop_ring_new(probe, "=mail\033[2J", JITTOP_QUEUE, 100, 8, nullptr);
    jittop_ring_push(queue, 99);
    jittop_ring_pop(queue, 4);
    jittop_ring_drop(queue, 7);
    std::cout << "READY " << jittop_probe_error(probe) << std::endl;

    std::mutex hold;
    for (std::string line; std::getline(std::cin, line);) {
        std::unique_lock<std::mutex> held(hold);
        std::vector<std::thread> threads;
        for (int i = 0; i < 300; i++)
            threads.emplace_back([&, i] {
                jittop_ring *ring =
                    jittop_ring_new(probe, ("thread " + std::to_string(i)).c_str(), JITTOP_OVERWRITE, 10, 8, nullptr);
                jittop_ring_write(ring, 25);
                std::lock_guard<std::mutex> wait(hold);
                jittop_ring_free(probe, ring);
            });
        std::getline(std::cin, line);
        held.unlock();
        for (std::thread &thread : threads)
            thread.join();
    }
    jittop_probe_close(probe);
}

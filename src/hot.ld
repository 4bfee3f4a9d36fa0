/* Puts what a plain run executes and reads at the start of the release binary. The kernel maps a file 64 kB to a
   page fault, so the run takes one fault for its code and not three. A name that is missing here costs only time. */
SECTIONS {
  .hot : {
    *(.text .text.startup* .text._ZNSt* .text._ZNKSt* .text._ZSteq*)
    *(
      .text._ZN7podinit4Loop* .text._ZNK7podinit4Loop* .text._ZThn*
      .text._ZNK7podinit10Supervisor* .text._ZN7podinit10Supervisor* .text._ZN7podinit4Text*
      .text._ZN7podinit9FixedText* .text._ZN7podinit11SignalQueue* .text._ZNK7podinit8Terminal* .text._ZN7podinit8Terminal*
      .text._ZN7podinit2Fd* .text._ZN7podinit5Pages* .text._ZN7podinit3Log* .text._ZN7podinit6Result*
      .text._ZN7podinit7Timeout* .text._ZNK7podinit6Config* .text._ZN7podinit6Config* .text.*Reader14read_variables*
      .text.*Reader10read_flags* .text._ZN7podinit13ControlServer6Client* .text._ZN7podinit7Stopper5round*
      .text._ZN7podinit7Stopper5begin* .text._ZN7podinit14ProcessScanner4scan*
      .text._ZN7podinit12ExitReporter13before_launch* .text.*9base_nameE* .text.*6becomeE* .text.*7executeE*
      .text.*17classify_variableE* .text.*13close_betweenE* .text.*15close_inheritedE* .text.*9configureE*
      .text.*8containsE* .text.*15count_oom_killsE* .text.*14equal_any_caseE* .text.*16find_oom_counterE*
      .text.*13find_variableE* .text.*9has_childE* .text.*8index_inE* .text.*8is_blankE*
      .text.*6is_ownE* .text.*17next_child_changeE* .text.*9open_fileE* .text.*16option_of_letterE*
      .text.*18option_of_variableE* .text.*14own_listen_pidE* .text.*12parse_switchE* .text.*14parse_unsignedE*
      .text.*8read_allE* .text.*10read_clockE* .text.*11read_configE* .text.*9read_fileE*
      .text.*20reset_signal_actionsE* .text.*3runE* .text.*9run_childE* .text.*19set_blocked_signalsE*
      .text.*4skipE* .text.*5firstE* .text.*5spawnE* .text.*11start_childE* .text.*7outcomeE* .text.*11take_prefixE*
      .text.*20take_prefix_any_caseE* .text.*10take_untilE* .text.*9take_wordE* .text.*10time_untilE*
      .text.*8to_lowerE* .text.*18translate_variableE* .text.*4trimE* .text.*8variableE*
      .text.*20release_unused_stackE* .text._start_c .text.__copy_tls .text.__errno_location .text.__init_libc
      .text.__init_tls .text.__init_tp .text.__libc_start_main .text.libc_start_* .text.__syscall_cp
      .text.__syscall_ret .text.sccp .text.dummy* .text._exit .text._Exit .text.chdir .text.close .text.execve
      .text.getauxval .text.getpgrp .text.getpid .text.kill .text.memchr .text.memcmp .text.mmap .text.__mmap
      .text.__munmap .text.__getauxval .text.static_init_tls .text.openat .text.read .text.setpgid .text.strlen
      .text.syscall .text.waitid .text.waitpid
    )
    *(.rodata .rodata*.str1.1 .rodata.*podinit* .rodata.CSWTCH*)
  }
} INSERT BEFORE .init;
